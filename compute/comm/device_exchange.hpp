#pragma once

#include <functional>

#include "compute/comm/exchange.hpp"
#include "compute/device/growing_buffer.hpp"
#include "compute/device/pinned_memory.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

/// Moves data between one worker's device and the other members', through pinned memory and an Exchange.
/// Members are the workers that have a share of the particles, numbered from 0. Every member makes the same
/// calls in the same order, on its own thread. The device and the exchange outlive it.
class DeviceExchange {
 public:
  /// `members` are workers of the exchange, and include `worker`. `while_waiting` is called often during
  /// waits for other members.
  DeviceExchange(const Device& device, Exchange& exchange, std::vector<std::size_t> members,
                 std::size_t worker, std::function<void()> while_waiting);

  [[nodiscard]] std::size_t self() const { return self_; }
  [[nodiscard]] std::size_t members() const { return members_.size(); }
  [[nodiscard]] bool alone() const { return members_.size() == 1; }

  /// A blocking all-to-all of host data: sends each member its own equal part of `parts`, and returns the
  /// members' parts for this one, in order. Returns nothing on every member if any passes false for `going`,
  /// which is how all learn that one has abandoned the step.
  std::optional<std::vector<Quad>> all_to_all(bool going, std::span<const Quad> parts);
  /// The same, with one part that goes to every member.
  std::optional<std::vector<Quad>> all_gather(bool going, std::span<const Quad> part);

  /// A device buffer of at least that many quads to send from. It loses its contents if it has to grow.
  const cl::Buffer& outbox(std::size_t quads) { return outbox_.reserve(device_, quads * sizeof(Quad)); }
  /// Waits for the device's queue, and starts a transfer: member m gets the quads outgoing[m] of `buffer`,
  /// and sends incoming[m] quads. The entries for this member are ignored. Kernels may run until receive().
  void send(const cl::Buffer& buffer, std::span<const Share> outgoing, std::span<const std::size_t> incoming);
  /// Makes progress on the open transfer, if there is one, for as long as the device is busy with its queue.
  void progress_while_busy();
  /// Waits for the device, completes the transfer, and returns the inbox. That holds the members' messages in
  /// order, until the next send().
  const cl::Buffer& receive();
  /// The quads of the inbox that hold a member's message.
  [[nodiscard]] Share inbox_range(std::size_t member) const { return inbox_ranges_[member]; }
  /// The host's copies of the message from a member, and of the one sent to it.
  [[nodiscard]] std::span<const std::byte> received(std::size_t member) const;
  [[nodiscard]] std::span<const std::byte> sent(std::size_t member) const;

  [[nodiscard]] std::size_t bytes_received() const { return bytes_received_; }
  /// The total time that it has waited for other members with the device idle.
  [[nodiscard]] double idle_seconds() const { return idle_seconds_; }
  /// The part of that time in which it was moving data.
  [[nodiscard]] double transfer_seconds() const { return transfer_seconds_; }

 private:
  enum class Stage : std::uint8_t { idle, reading, exchanging };

  bool advance();
  void wait_until(const std::function<bool()>& done);
  [[nodiscard]] std::size_t worker() const { return members_[self_]; }

  const Device& device_;
  Exchange& exchange_;
  std::vector<std::size_t> members_;
  std::size_t self_;
  std::function<void()> while_waiting_;

  GrowingBuffer outbox_;
  GrowingBuffer inbox_;
  std::optional<PinnedMemory> send_memory_;
  std::optional<PinnedMemory> receive_memory_;
  std::vector<Quad> parts_out_;
  std::vector<Quad> parts_in_;
  std::vector<Exchange::Message> outgoing_;
  std::vector<Exchange::Message> incoming_;
  std::vector<Share> inbox_ranges_;
  Stage stage_ = Stage::idle;
  cl::Event read_;
  std::size_t bytes_received_ = 0;
  double idle_seconds_ = 0;
  double transfer_seconds_ = 0;
};

}  // namespace polyglow
