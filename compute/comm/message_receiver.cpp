#include "compute/comm/message_receiver.hpp"

namespace polyglow {

void MessageReceiver::start(bool going, std::span<const Quad> note, const cl::Event& inbox_free) {
  for (Incoming& incoming : incoming_) incoming.has_header = incoming.has_note = false;
  incoming_[members_.self] = {{static_cast<cl_uint>(going)}, {note.begin(), note.end()}, true, true, {}};
  inbox_free_ = inbox_free;
  write_ = cl::Event();
  stage_ = Stage::notes;
}

bool MessageReceiver::all_going() const {
  return std::ranges::all_of(incoming_, [](const Incoming& incoming) { return incoming.header.going != 0; });
}

bool MessageReceiver::advance() {
  bool moved = stage_ == Stage::notes && take_notes();
  if (stage_ == Stage::payloads) {
    // Senders read their payloads in turn from their next member on, so these come first.
    for (std::size_t back = 1; back < members_.size(); ++back)
      moved = take_pieces((members_.self + members_.size() - back) % members_.size()) || moved;
    if (std::ranges::all_of(incoming_, [](const Incoming& from) { return from.arrived == from.range.count; }))
      stage_ = Stage::writing;
  }
  if (stage_ == Stage::writing && (write_() == nullptr || has_succeeded(write_))) {
    exchange_.give_back(members_.worker());
    stage_ = Stage::complete;
    return true;
  }
  return moved;
}

void MessageReceiver::abandon() noexcept {
  if (stage_ == Stage::payloads || stage_ == Stage::writing) drain_quietly(device_.queue(Track::write_queue));
  exchange_.give_back(members_.worker());
  stage_ = Stage::complete;
}

bool MessageReceiver::take_notes() {
  bool moved = false;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    Incoming& incoming = incoming_[member];
    const auto receive = [&](auto room) {
      return exchange_.receive(members_.worker(), members_.workers[member], std::as_writable_bytes(room));
    };
    if (!incoming.has_header && receive(std::span(&incoming.header, 1))) {
      incoming.has_header = moved = true;
      incoming.note.resize(incoming.header.note_quads);
    }
    if (incoming.has_header && !incoming.has_note)
      incoming.has_note = incoming.note.empty() || receive(std::span(incoming.note));
  }
  if (std::ranges::all_of(incoming_, &Incoming::has_note)) plan_inbox();
  return moved;
}

bool MessageReceiver::borrows_from(std::size_t member) const {
  const cl_uint driver = incoming_[member].header.driver;
  return driver != 0 && driver == pinning_driver(device_.info()) &&
         exchange_.shares_memory(members_.worker(), members_.workers[member]);
}

void MessageReceiver::plan_inbox() {
  std::size_t end = 0;
  std::size_t copied_end = 0;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    Incoming& incoming = incoming_[member];
    incoming.range = {end, incoming.header.payload_quads};
    incoming.arrived = 0;
    end = incoming.range.end();
    if (incoming.range.count > 0 && !borrows_from(member)) copied_end = end;
    if (member != members_.self)
      bytes_received_ += (incoming.note.size() + incoming.range.count) * sizeof(Quad);
  }
  inbox_.reserve(device_, end * sizeof(Quad));
  if (copied_end > 0) memory_.reserve(device_, copied_end * sizeof(Quad));
  stage_ = Stage::payloads;
}

bool MessageReceiver::take_pieces(std::size_t member) {
  Incoming& incoming = incoming_[member];
  const std::size_t peer = members_.workers[member];
  const std::size_t before = incoming.arrived;
  while (incoming.arrived < incoming.range.count) {
    const std::size_t quads =
        std::min(piece_quads(incoming.range.count), incoming.range.count - incoming.arrived);
    const std::size_t offset = (incoming.range.first + incoming.arrived) * sizeof(Quad);
    std::optional<std::span<const std::byte>> piece;
    if (borrows_from(member)) {
      piece = exchange_.borrow(members_.worker(), peer);
    } else if (const auto room = memory_.bytes().subspan(offset, quads * sizeof(Quad));
               exchange_.receive(members_.worker(), peer, room)) {
      piece = room;
    }
    if (!piece) break;
    write_ = device_.start_write(inbox(), offset, piece->size(), piece->data(), {inbox_free_});
    incoming.arrived += quads;
  }
  return incoming.arrived > before;
}

}  // namespace polyglow
