#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "compute/comm/exchange.hpp"

namespace polyglow {

/// The exchange between threads of one process. Each receiver reads straight out of the sender's memory.
class ThreadExchange final : public Exchange {
 public:
  explicit ThreadExchange(std::size_t workers);

  void send(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) override;
  bool delivered(std::size_t worker) override;
  bool receive(std::size_t worker, std::size_t peer, std::span<std::byte> room) override;
  [[nodiscard]] bool shares_memory(std::size_t /*worker*/, std::size_t /*peer*/) const override {
    return true;
  }
  std::optional<std::span<const std::byte>> borrow(std::size_t worker, std::size_t peer) override;
  void give_back(std::size_t worker) noexcept override;
  [[nodiscard]] bool lent(std::size_t worker) const override { return mailboxes_[worker].lent > 0; }
  void pause(std::size_t worker) override;
  void cancel() override;

 private:
  struct Mailbox {
    std::mutex mutex;  ///< It guards `waiting` and `notified`.
    std::condition_variable changed;
    std::vector<std::deque<std::span<const std::byte>>> waiting;  ///< The messages from each sender.
    bool notified = false;  ///< A message has come, or its last one was delivered, since it last paused.
    std::vector<std::size_t> borrowed;  ///< The sender of each message that it has borrowed.
    std::atomic<std::size_t> undelivered = 0;
    std::atomic<std::size_t> lent = 0;
  };

  std::optional<std::span<const std::byte>> take(std::size_t worker, std::size_t peer);
  void release(std::size_t sender);

  std::vector<Mailbox> mailboxes_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace polyglow
