#include "compute/comm/thread_exchange.hpp"

#include <algorithm>
#include <chrono>

namespace polyglow {

ThreadExchange::ThreadExchange(std::size_t workers) : mailboxes_(workers) {
  for (Mailbox& mailbox : mailboxes_) mailbox.waiting.resize(workers);
}

void ThreadExchange::send(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) {
  ++mailboxes_[worker].undelivered;
  Mailbox& mailbox = mailboxes_[peer];
  const std::scoped_lock lock(mailbox.mutex);
  mailbox.waiting[worker].push_back(bytes);
  mailbox.notified = true;
  mailbox.changed.notify_one();
}

bool ThreadExchange::delivered(std::size_t worker) {
  if (mailboxes_[worker].undelivered == 0) return true;
  if (cancelled_) throw ExchangeCancelled();
  return false;
}

std::optional<std::span<const std::byte>> ThreadExchange::take(std::size_t worker, std::size_t peer) {
  Mailbox& mailbox = mailboxes_[worker];
  const std::scoped_lock lock(mailbox.mutex);
  if (cancelled_) throw ExchangeCancelled();
  auto& messages = mailbox.waiting[peer];
  if (messages.empty()) return std::nullopt;
  const std::span<const std::byte> bytes = messages.front();
  messages.pop_front();
  ++mailboxes_[peer].lent;
  return bytes;
}

void ThreadExchange::release(std::size_t sender) {
  Mailbox& mailbox = mailboxes_[sender];
  --mailbox.lent;
  if (--mailbox.undelivered > 0) return;
  const std::scoped_lock lock(mailbox.mutex);
  mailbox.notified = true;
  mailbox.changed.notify_one();
}

bool ThreadExchange::receive(std::size_t worker, std::size_t peer, std::span<std::byte> room) {
  const auto bytes = take(worker, peer);
  if (!bytes) return false;
  const bool fits = bytes->size() == room.size();
  if (fits) std::copy(bytes->begin(), bytes->end(), room.begin());
  release(peer);
  if (!fits) throw std::logic_error("two workers disagree on the size of a message");
  return true;
}

std::optional<std::span<const std::byte>> ThreadExchange::borrow(std::size_t worker, std::size_t peer) {
  const auto bytes = take(worker, peer);
  if (bytes) mailboxes_[worker].borrowed.push_back(peer);
  return bytes;
}

void ThreadExchange::give_back(std::size_t worker) noexcept {
  for (const std::size_t sender : mailboxes_[worker].borrowed) release(sender);
  mailboxes_[worker].borrowed.clear();
}

void ThreadExchange::pause(std::size_t worker) {
  Mailbox& mailbox = mailboxes_[worker];
  std::unique_lock lock(mailbox.mutex);
  mailbox.changed.wait_for(lock, std::chrono::microseconds(250), [&] { return mailbox.notified; });
  mailbox.notified = false;
}

void ThreadExchange::cancel() {
  cancelled_ = true;
  // Whoever was taking a message has counted it as lent before this returns.
  for (Mailbox& mailbox : mailboxes_) {
    const std::scoped_lock lock(mailbox.mutex);
    mailbox.notified = true;
    mailbox.changed.notify_one();
  }
}

}  // namespace polyglow
