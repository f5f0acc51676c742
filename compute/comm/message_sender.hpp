#pragma once

#include <deque>

#include "compute/comm/exchange.hpp"
#include "compute/comm/message.hpp"
#include "compute/device/pinned_memory.hpp"

namespace polyglow {

/// The outgoing half of a worker's rounds. It reads the payloads into pinned memory, and sends each piece as
/// soon as it is there. All that it is given outlives it.
class MessageSender {
 public:
  MessageSender(const Device& device, Exchange& exchange, const Members& members)
      : device_(device), exchange_(exchange), members_(members) {}
  MessageSender(const MessageSender&) = delete;
  MessageSender& operator=(const MessageSender&) = delete;
  ~MessageSender();

  /// Starts to send each other member its message. The payloads are read in the buffer's order, once `filled`
  /// has ended.
  void start(bool going, std::span<const Message> messages, const cl::Buffer& buffer,
             const cl::Event& filled);
  /// Sends what has been read since the last call, and returns whether any was.
  bool advance();
  /// The read that must end before more can be sent, or null if all has been.
  [[nodiscard]] const cl::Event* next_read() const {
    return reads_.empty() ? nullptr : &reads_.front().event;
  }

 private:
  struct Read {
    cl::Event event;
    std::size_t end;  ///< The quad of the buffer before which all is then in memory.
  };
  struct Outgoing {
    MessageHeader header;
    std::vector<Quad> note;
    Share unsent;  ///< The rest of the payload.
  };

  const Device& device_;
  Exchange& exchange_;
  const Members& members_;
  GrowingPinnedMemory memory_;
  std::size_t first_quad_ = 0;  ///< The quad of the buffer with which the memory begins.
  std::vector<Outgoing> outgoing_;
  std::deque<Read> reads_;
};

}  // namespace polyglow
