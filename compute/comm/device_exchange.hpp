#pragma once

#include <functional>

#include "compute/comm/message_receiver.hpp"
#include "compute/comm/message_sender.hpp"

namespace polyglow {

/// The one collective between workers: a round, in which each member sends every other a message. Members are
/// the workers that have a share of the particles, numbered from 0. Every member makes the same calls in the
/// same order, on its own thread, and has one round open at a time. The device and the exchange outlive it.
/// It may be destroyed only once all members have completed its last round, or the exchange is cancelled.
class DeviceExchange {
 public:
  struct Hooks {
    std::function<void()> while_waiting = [] {
    };  ///< It is called often while the idle device waits for others.
    std::function<void()> after_round = [] {};  ///< It is called before the device is given more work.
  };

  /// `members` are workers of the exchange, and include `worker`.
  DeviceExchange(const Device& device, Exchange& exchange, std::vector<std::size_t> members,
                 std::size_t worker, Hooks hooks);

  [[nodiscard]] std::size_t self() const { return members_.self; }
  [[nodiscard]] std::size_t members() const { return members_.size(); }
  [[nodiscard]] bool alone() const { return members_.size() == 1; }

  /// A whole round with one note for all. Returns the members' notes end to end, or nothing on every member
  /// if any passes false for `going`.
  std::optional<std::vector<Quad>> all_gather(bool going, std::span<const Quad> note);

  /// A device buffer of at least that many quads to send from. It loses its contents if it has to grow.
  const cl::Buffer& outbox(std::size_t quads) { return outbox_.reserve(device_, quads * sizeof(Quad)); }

  /// Opens a round with a message for each member, and returns without waiting for it. The payloads leave
  /// `buffer` when the commands now in the device's queue have ended. Until receive(), later commands must
  /// neither change them nor read the inbox. Of the message for this member itself, only the note counts.
  void send(bool going, std::span<const Message> messages, const cl::Buffer& buffer);
  /// The same, with one message for all.
  void send_to_all(bool going, const Message& message, const cl::Buffer& buffer) {
    send(going, std::vector(members(), message), buffer);
  }

  /// Waits for all notes of the open round. If any member passed false for `going`, which is how all learn
  /// that one has abandoned the step, it completes the round and returns false.
  [[nodiscard]] bool await_notes();
  /// A member's note, from then until the next round.
  [[nodiscard]] std::span<const Quad> note(std::size_t member) const { return receiver_.note(member); }
  /// The quads of the inbox that are for a member's payload, for as long.
  [[nodiscard]] Share inbox_range(std::size_t member) const { return receiver_.inbox_range(member); }

  /// Completes the round, and returns the inbox, which holds the other members' payloads in order. The device
  /// may still be busy with its queue.
  const cl::Buffer& receive();

  [[nodiscard]] bool has_open_round() const { return open_; }
  /// Makes progress on the open round, if there is one, without waiting. Returns whether anything moved.
  bool advance();
  /// Does so for as long as the device is busy with its queue.
  void progress_while_busy();
  /// Must be called after a failure, so that the other members can free the memory that this one was reading.
  void abandon() noexcept;

  [[nodiscard]] std::size_t bytes_received() const { return receiver_.bytes_received(); }
  /// The total time that it has taken to start rounds, and waited for other members with the device idle.
  [[nodiscard]] double idle_seconds() const { return idle_seconds_; }
  /// The part of that time in which it was moving data.
  [[nodiscard]] double transfer_seconds() const { return transfer_seconds_; }

 private:
  [[nodiscard]] std::size_t worker() const { return members_.worker(); }
  void progress_until(const std::function<bool()>& done);
  void wait_until(const std::function<bool()>& done);
  [[nodiscard]] const cl::Event* next_copy() const;
  void pause(double quiet_seconds, bool device_busy);

  const Device& device_;
  Exchange& exchange_;
  Members members_;
  Hooks hooks_;
  GrowingBuffer outbox_;
  MessageSender sender_;
  MessageReceiver receiver_;
  bool in_one_process_;
  bool open_ = false;
  double idle_seconds_ = 0;
  double transfer_seconds_ = 0;
};

}  // namespace polyglow
