#include "tests/support/replayed_exchange.hpp"

#include <cstring>
#include <numeric>

#include "compute/comm/message.hpp"

namespace polyglow {
namespace {

/// How many messages come before the pieces of the payload: this header, and a note if there is one.
std::size_t head_count(std::span<const std::byte> header_bytes) {
  MessageHeader header;
  std::memcpy(static_cast<void*>(&header), header_bytes.data(), sizeof header);
  return header.note_quads > 0 ? 2 : 1;
}

}  // namespace

std::size_t ReplayedExchange::recorded_bytes(std::size_t worker) const {
  std::size_t bytes = 0;
  for (const Round& round : logs_[worker].rounds) bytes += round.bytes_received;
  return bytes;
}

void ReplayedExchange::pin(std::size_t worker, std::span<std::byte> memory) {
  for (Round& round : logs_[worker].rounds) {
    for (std::vector<Recorded>& messages : round.received) {
      for (Recorded& message : messages) {
        std::ranges::copy(message.bytes, memory.begin());
        message.pinned = memory.first(message.bytes.size());
        memory = memory.subspan(message.bytes.size());
      }
    }
  }
}

void ReplayedExchange::replay(Bandwidths bandwidths) {
  mode_ = Mode::replaying;
  bandwidths_ = bandwidths;
  round_starts_.clear();
  clock_ = {};
}

std::vector<double> ReplayedExchange::stages() {
  std::vector<double> stages = round_starts_;
  stages.push_back(clock_.seconds());
  std::adjacent_difference(stages.begin(), stages.end(), stages.begin());
  return stages;
}

void ReplayedExchange::open_round(std::size_t worker) {
  Log& log = logs_[worker];
  log.open = true;
  log.heads_to_send.assign(logs_.size(), SIZE_MAX);
  if (mode_ == Mode::recording)
    return log.rounds.push_back({std::vector<std::vector<Recorded>>(logs_.size())});

  double traffic = 0;
  payload_seconds_ = 0;
  for (const Log& other : logs_) {
    const Round& round = other.rounds.at(round_starts_.size());
    traffic += static_cast<double>(round.bytes_read + round.bytes_received);
    payload_seconds_ = std::max(payload_seconds_, static_cast<double>(round.bytes_read) / bandwidths_.link);
  }
  payload_seconds_ = std::max(payload_seconds_, traffic / bandwidths_.host);
  payloads_start_.reset();
  if (log.rounds[round_starts_.size()].bytes_read == 0) payloads_start_ = clock_.seconds();
  round_starts_.push_back(clock_.seconds());
  taken_.assign(logs_.size(), 0);
  bytes_taken_ = 0;
}

void ReplayedExchange::send(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) {
  if (mode_ != Mode::replaying) threads_.send(worker, peer, bytes);
  if (mode_ == Mode::live) return;

  Log& log = logs_[worker];
  if (!log.open) open_round(worker);
  std::size_t& heads = log.heads_to_send[peer];
  if (heads == SIZE_MAX) heads = head_count(bytes);
  if (heads > 0) {
    --heads;
  } else if (mode_ == Mode::replaying) {
    payloads_start_ = payloads_start_.value_or(clock_.seconds());
  } else if (Round& round = log.rounds.back(); round.pieces_sent.insert(bytes.data()).second) {
    round.bytes_read += bytes.size();
  }
}

bool ReplayedExchange::delivered(std::size_t worker) {
  // A worker asks this between two rounds.
  logs_[worker].open = !threads_.delivered(worker);
  return !logs_[worker].open;
}

void ReplayedExchange::keep(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) {
  if (mode_ != Mode::recording) return;
  Round& round = logs_[worker].rounds.back();
  round.received[peer].push_back({{bytes.begin(), bytes.end()}});
  round.bytes_received += bytes.size();
}

std::optional<std::span<const std::byte>> ReplayedExchange::next_recorded(std::size_t worker,
                                                                          std::size_t peer) {
  const Round& round = logs_[worker].rounds.at(round_starts_.size() - 1);
  const std::vector<Recorded>& messages = round.received[peer];
  if (taken_[peer] >= head_count(messages.front().bytes)) {
    const double before = static_cast<double>(bytes_taken_) / static_cast<double>(round.bytes_received);
    if (!payloads_start_ || clock_.seconds() < *payloads_start_ + before * payload_seconds_)
      return std::nullopt;
  }
  const std::span<const std::byte> bytes = messages.at(taken_[peer]++).pinned;
  bytes_taken_ += bytes.size();
  return bytes;
}

bool ReplayedExchange::receive(std::size_t worker, std::size_t peer, std::span<std::byte> room) {
  if (mode_ != Mode::replaying) {
    if (!threads_.receive(worker, peer, room)) return false;
    keep(worker, peer, room);
    return true;
  }
  const auto bytes = next_recorded(worker, peer);
  if (bytes && bytes->size() != room.size()) throw std::logic_error("the replay differs from the recording");
  if (bytes) std::ranges::copy(*bytes, room.begin());
  return bytes.has_value();
}

std::optional<std::span<const std::byte>> ReplayedExchange::borrow(std::size_t worker, std::size_t peer) {
  if (mode_ == Mode::replaying) return next_recorded(worker, peer);
  const auto bytes = threads_.borrow(worker, peer);
  if (bytes) keep(worker, peer, *bytes);
  return bytes;
}

}  // namespace polyglow
