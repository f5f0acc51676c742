#include "compute/comm/device_exchange.hpp"

#include <algorithm>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {
namespace {

std::span<std::byte> part_of(std::span<std::byte> bytes, Share quads) {
  return bytes.subspan(quads.first * sizeof(Quad), quads.count * sizeof(Quad));
}

std::span<std::byte> room_in(std::optional<PinnedMemory>& memory, const Device& device, std::size_t quads) {
  const std::size_t bytes = quads * sizeof(Quad);
  if (!memory || memory->bytes().size() < bytes) memory.emplace(device, bytes + bytes / 8 + 4096);
  return memory->bytes();
}

}  // namespace

DeviceExchange::DeviceExchange(const Device& device, Exchange& exchange, std::vector<std::size_t> members,
                               std::size_t worker, std::function<void()> while_waiting)
    : device_(device),
      exchange_(exchange),
      members_(std::move(members)),
      self_(static_cast<std::size_t>(std::find(members_.begin(), members_.end(), worker) - members_.begin())),
      while_waiting_(std::move(while_waiting)) {}

std::optional<std::vector<Quad>> DeviceExchange::all_to_all(bool going, std::span<const Quad> parts) {
  const std::size_t length = parts.size() / members();
  parts_out_.clear();
  for (std::size_t member = 0; member < members(); ++member) {
    parts_out_.push_back({static_cast<cl_uint>(going)});
    const std::span<const Quad> part = parts.subspan(member * length, length);
    parts_out_.insert(parts_out_.end(), part.begin(), part.end());
  }
  parts_in_ = parts_out_;
  outgoing_.clear();
  incoming_.clear();
  for (std::size_t member = 0; member < members(); ++member) {
    if (member == self_) continue;
    const Share place{member * (1 + length), 1 + length};
    outgoing_.push_back({members_[member], part_of(std::as_writable_bytes(std::span(parts_out_)), place)});
    incoming_.push_back({members_[member], part_of(std::as_writable_bytes(std::span(parts_in_)), place)});
    bytes_received_ += incoming_.back().bytes.size();
  }
  device_.wait();
  exchange_.start(worker(), outgoing_, incoming_);
  wait_until([&] { return exchange_.advance(worker()); });

  std::vector<Quad> received_parts;
  for (std::size_t i = 0; i < parts_in_.size(); ++i) {
    if (i % (1 + length) > 0) {
      received_parts.push_back(parts_in_[i]);
    } else if (parts_in_[i][0] == 0) {
      return std::nullopt;
    }
  }
  return received_parts;
}

std::optional<std::vector<Quad>> DeviceExchange::all_gather(bool going, std::span<const Quad> part) {
  std::vector<Quad> parts;
  for (std::size_t member = 0; member < members(); ++member)
    parts.insert(parts.end(), part.begin(), part.end());
  return all_to_all(going, parts);
}

void DeviceExchange::send(const cl::Buffer& buffer, std::span<const Share> outgoing,
                          std::span<const std::size_t> incoming) {
  // Kernels may still be filling the buffer, or reading the inbox.
  device_.wait();
  std::size_t begin = SIZE_MAX;
  std::size_t end = 0;
  inbox_ranges_.clear();
  for (std::size_t member = 0; member < members(); ++member) {
    inbox_ranges_.push_back(
        {member == 0 ? 0 : inbox_ranges_.back().end(), member == self_ ? 0 : incoming[member]});
    if (member == self_ || outgoing[member].count == 0) continue;
    begin = std::min(begin, outgoing[member].first);
    end = std::max(end, outgoing[member].end());
  }
  begin = std::min(begin, end);
  const std::span<std::byte> send_memory = room_in(send_memory_, device_, end - begin);
  const std::span<std::byte> receive_memory = room_in(receive_memory_, device_, inbox_ranges_.back().end());
  inbox_.reserve(device_, inbox_ranges_.back().end() * sizeof(Quad));
  bytes_received_ += inbox_ranges_.back().end() * sizeof(Quad);

  outgoing_.clear();
  incoming_.clear();
  for (std::size_t member = 0; member < members(); ++member) {
    const Share run = outgoing[member];
    if (member != self_ && run.count > 0)
      outgoing_.push_back({members_[member], part_of(send_memory, {run.first - begin, run.count})});
    if (inbox_ranges_[member].count > 0)
      incoming_.push_back({members_[member], part_of(receive_memory, inbox_ranges_[member])});
  }
  read_ = device_.start_read(buffer, begin * sizeof(Quad), (end - begin) * sizeof(Quad), send_memory.data());
  stage_ = Stage::reading;
}

/// Moves the transfer on through its stages without waiting, and returns whether it has left the host.
bool DeviceExchange::advance() {
  if (stage_ == Stage::reading && (read_() == nullptr || has_ended(read_))) {
    if (read_() != nullptr) device_.wait(read_);
    exchange_.start(worker(), outgoing_, incoming_);
    stage_ = Stage::exchanging;
  }
  if (stage_ == Stage::exchanging && exchange_.advance(worker())) {
    if (!incoming_.empty())
      device_.start_write(inbox_.get(), inbox_ranges_.back().end() * sizeof(Quad),
                          incoming_.front().bytes.data());
    stage_ = Stage::idle;
  }
  return stage_ == Stage::idle;
}

void DeviceExchange::progress_while_busy() {
  if (stage_ == Stage::idle) return;
  const cl::Event marker = device_.mark();
  const Timeline::Scope scope(device_.timeline(), "device, during a transfer");
  while (!advance() && !has_ended(marker)) {
    // This is not a heartbeat, since the device may have hung.
    device_.heartbeat().throw_if_halted();
    exchange_.pause(worker());
  }
}

const cl::Buffer& DeviceExchange::receive() {
  device_.wait();
  wait_until([&] {
    if (stage_ == Stage::reading) device_.wait(Track::transfer_queue);
    if (!advance()) return false;
    device_.wait(Track::transfer_queue);
    return true;
  });
  return inbox_.get();
}

void DeviceExchange::wait_until(const std::function<bool()>& done) {
  const Stopwatch stopwatch;
  const Timeline::Scope scope(device_.timeline(), "other workers");
  for (Stopwatch transfer;; transfer = {}) {
    const bool ended = done();
    transfer_seconds_ += transfer.seconds();
    if (ended) break;
    device_.heartbeat().beat();
    while_waiting_();
    exchange_.pause(worker());
  }
  idle_seconds_ += stopwatch.seconds();
}

std::span<const std::byte> DeviceExchange::received(std::size_t member) const {
  return part_of(receive_memory_->bytes(), inbox_ranges_[member]);
}

std::span<const std::byte> DeviceExchange::sent(std::size_t member) const {
  for (const Exchange::Message& message : outgoing_) {
    if (message.peer == members_[member]) return message.bytes;
  }
  return {};
}

}  // namespace polyglow
