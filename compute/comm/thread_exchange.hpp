#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "compute/comm/exchange.hpp"

namespace polyglow {

/// The exchange between threads of one process. Each receiver copies straight out of the sender's memory.
class ThreadExchange final : public Exchange {
 public:
  explicit ThreadExchange(std::size_t workers) : mailboxes_(workers) {}

  void start(std::size_t worker, std::span<const Message> outgoing,
             std::span<const Message> incoming) override;
  bool advance(std::size_t worker) override;
  void pause(std::size_t worker) override;
  void cancel() override;

 private:
  struct Mailbox {
    /// The worker's outgoing messages, until their receivers have copied them.
    std::vector<Message> offered;
    std::vector<Message> awaited;  ///< Its incoming messages, until it has copied them.
    bool notified = false;         ///< A message was offered to it, or taken from it, since it last advanced.
    std::condition_variable changed;
  };
  void notify(std::size_t worker);

  std::mutex mutex_;
  std::vector<Mailbox> mailboxes_;
  bool cancelled_ = false;
};

}  // namespace polyglow
