#pragma once

#include "compute/comm/exchange.hpp"
#include "compute/comm/message.hpp"
#include "compute/device/growing_buffer.hpp"
#include "compute/device/pinned_memory.hpp"

namespace polyglow {

/// The incoming half of a worker's rounds. It writes each piece of a payload to the inbox on its device as
/// soon as it has arrived. Where the driver allows, that is straight from the sender's pinned memory, and
/// otherwise from a copy in its own. All that it is given outlives it.
class MessageReceiver {
 public:
  MessageReceiver(const Device& device, Exchange& exchange, const Members& members)
      : device_(device), exchange_(exchange), members_(members), incoming_(members.size()) {}
  MessageReceiver(const MessageReceiver&) = delete;
  MessageReceiver& operator=(const MessageReceiver&) = delete;
  ~MessageReceiver() { abandon(); }

  /// Expects a message from each other member. `going` and `note` stand for its own. The inbox is written
  /// only once `inbox_free` has ended.
  void start(bool going, std::span<const Quad> note, const cl::Event& inbox_free);
  /// Takes what has arrived since the last call, and returns whether any had.
  bool advance();
  /// Gives back what it has borrowed, when a failure has ended the round early.
  void abandon() noexcept;

  /// Whether every header and note has arrived. The members below it are valid from then on.
  [[nodiscard]] bool has_notes() const { return stage_ != Stage::notes; }
  [[nodiscard]] bool all_going() const;
  [[nodiscard]] std::span<const Quad> note(std::size_t member) const { return incoming_[member].note; }
  [[nodiscard]] Share inbox_range(std::size_t member) const { return incoming_[member].range; }
  [[nodiscard]] const cl::Buffer& inbox() const { return inbox_.get(); }

  /// The write whose end completes the inbox, or null if more must arrive first, or all is complete.
  [[nodiscard]] const cl::Event* last_write() const { return stage_ == Stage::writing ? &write_ : nullptr; }
  [[nodiscard]] bool complete() const { return stage_ == Stage::complete; }
  [[nodiscard]] std::size_t bytes_received() const { return bytes_received_; }

 private:
  enum class Stage : std::uint8_t { notes, payloads, writing, complete };
  struct Incoming {
    MessageHeader header;
    std::vector<Quad> note;
    bool has_header = false;
    bool has_note = false;
    Share range;
    std::size_t arrived = 0;  ///< The quads of the payload that have been given to the device.
  };

  bool take_notes();
  void plan_inbox();
  bool take_pieces(std::size_t member);
  [[nodiscard]] bool borrows_from(std::size_t member) const;

  const Device& device_;
  Exchange& exchange_;
  const Members& members_;
  std::vector<Incoming> incoming_;
  Stage stage_ = Stage::complete;
  GrowingBuffer inbox_;
  GrowingPinnedMemory memory_;
  cl::Event inbox_free_;
  cl::Event write_;
  std::size_t bytes_received_ = 0;
};

}  // namespace polyglow
