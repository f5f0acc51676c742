#pragma once

#include <functional>

#include "compute/comm/exchange.hpp"
#include "compute/device/growing_buffer.hpp"
#include "compute/device/pinned_memory.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

/// What travels between workers is counted in these.
using Quad = std::array<cl_uint, 4>;

/// Carries data between one worker's device and the other members', through pinned memory and the exchange.
/// Members are the workers that have a share, numbered from 0. Every member makes the same calls in the same
/// order. The device and the exchange outlive it.
class DeviceExchange {
 public:
  /// `members` are workers of the exchange, `worker` among them. `meanwhile` is called often during waits.
  DeviceExchange(const Device& device, Exchange& exchange, std::vector<std::size_t> members,
                 std::size_t worker, std::function<void()> meanwhile);

  [[nodiscard]] std::size_t self() const { return self_; }
  [[nodiscard]] std::size_t members() const { return members_.size(); }
  [[nodiscard]] bool alone() const { return members_.size() == 1; }

  /// Gives each member its own equal part of `notes`, and returns their parts for this one, in order.
  /// Returns nothing, to all, if any member is not `going` on.
  std::optional<std::vector<Quad>> all_to_all(bool going, std::span<const Quad> notes);
  /// Likewise, with the same note to all.
  std::optional<std::vector<Quad>> all_gather(bool going, std::span<const Quad> note);

  /// A buffer to send from. It loses its contents.
  const cl::Buffer& outbox(std::size_t quads) { return outbox_.reserve(device_, quads * sizeof(Quad)); }
  /// Waits for the device's queue, and starts a shipment: to each member a run of the quads of `buffer`, and
  /// from each as many as `incoming` says. Entries for this member are ignored. Kernels may run meanwhile.
  void send(const cl::Buffer& buffer, std::span<const Share> outgoing, std::span<const std::size_t> incoming);
  /// Moves a shipment on, if there is one, for as long as the device is busy with its queue.
  void carry_while_busy();
  /// Waits for the device, completes the shipment, and returns the inbox. It holds the members' parcels in
  /// order, until the next.
  const cl::Buffer& receive();
  /// Where a member's parcel is in the inbox.
  [[nodiscard]] Share parcel(std::size_t member) const { return parcels_[member]; }
  /// The host's copies: of that parcel, and of what this member sent another.
  [[nodiscard]] std::span<const std::byte> received(std::size_t member) const;
  [[nodiscard]] std::span<const std::byte> sent(std::size_t member) const;

  [[nodiscard]] std::size_t bytes_received() const { return bytes_received_; }
  /// How long it has waited with the device idle.
  [[nodiscard]] double idle_seconds() const { return idle_seconds_; }
  /// The part of that in which it was moving data.
  [[nodiscard]] double carrying_seconds() const { return carrying_seconds_; }

 private:
  enum class Stage : std::uint8_t { resting, reading, exchanging };

  bool advance();
  void wait_until(const std::function<bool()>& done);
  [[nodiscard]] std::size_t worker() const { return members_[self_]; }

  const Device& device_;
  Exchange& exchange_;
  std::vector<std::size_t> members_;
  std::size_t self_;
  std::function<void()> meanwhile_;

  GrowingBuffer outbox_;
  GrowingBuffer inbox_;
  std::optional<PinnedMemory> leaving_;
  std::optional<PinnedMemory> arriving_;
  std::vector<Quad> notes_out_;
  std::vector<Quad> notes_in_;
  std::vector<Exchange::Message> outgoing_;
  std::vector<Exchange::Message> incoming_;
  std::vector<Share> parcels_;
  Stage stage_ = Stage::resting;
  cl::Event read_;
  std::size_t bytes_received_ = 0;
  double idle_seconds_ = 0;
  double carrying_seconds_ = 0;
};

}  // namespace polyglow
