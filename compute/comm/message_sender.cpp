#include "compute/comm/message_sender.hpp"

namespace polyglow {

MessageSender::~MessageSender() {
  // A receiver that has hung may still wake, and read what it borrowed.
  if (exchange_.lent(members_.worker())) memory_.never_free();
}

void MessageSender::start(bool going, std::span<const Message> messages, const cl::Buffer& buffer,
                          const cl::Event& filled) {
  first_quad_ = SIZE_MAX;
  std::size_t end = 0;
  outgoing_.resize(members_.size());
  for (std::size_t member = 0; member < members_.size(); ++member) {
    if (member == members_.self) continue;
    const auto& [note, payload] = messages[member];
    Outgoing& outgoing = outgoing_[member];
    outgoing.header = {static_cast<cl_uint>(going), static_cast<cl_uint>(note.size()),
                       static_cast<cl_uint>(payload.count), pinning_driver(device_.info())};
    outgoing.note.assign(note.begin(), note.end());
    outgoing.unsent = payload;
    const std::size_t peer = members_.workers[member];
    exchange_.send(members_.worker(), peer, std::as_bytes(std::span(&outgoing.header, 1)));
    if (!note.empty()) exchange_.send(members_.worker(), peer, std::as_bytes(std::span(outgoing.note)));
    if (payload.count == 0) continue;
    first_quad_ = std::min(first_quad_, payload.first);
    end = std::max(end, payload.end());
  }
  if (end == 0) return;

  const std::span<std::byte> memory = memory_.reserve(device_, (end - first_quad_) * sizeof(Quad));
  const std::size_t piece = piece_quads(end - first_quad_);
  for (std::size_t first = first_quad_; first < end; first += piece) {
    const std::size_t count = std::min(piece, end - first);
    reads_.push_back({device_.start_read(buffer, first * sizeof(Quad), count * sizeof(Quad),
                                         &memory[(first - first_quad_) * sizeof(Quad)], {filled}),
                      first + count});
  }
}

bool MessageSender::advance() {
  std::size_t read = 0;
  for (; !reads_.empty() && has_succeeded(reads_.front().event); reads_.pop_front())
    read = reads_.front().end;
  if (read == 0) return false;

  for (std::size_t member = 0; member < members_.size(); ++member) {
    auto& [header, note, unsent] = outgoing_[member];
    while (unsent.count > 0) {
      const std::size_t count = std::min(piece_quads(header.payload_quads), unsent.count);
      if (unsent.first + count > read) break;
      exchange_.send(
          members_.worker(), members_.workers[member],
          memory_.bytes().subspan((unsent.first - first_quad_) * sizeof(Quad), count * sizeof(Quad)));
      unsent = {unsent.first + count, unsent.count - count};
    }
  }
  return true;
}

}  // namespace polyglow
