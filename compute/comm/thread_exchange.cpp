#include "compute/comm/thread_exchange.hpp"

#include <algorithm>

namespace polyglow {

void ThreadExchange::start(std::size_t worker, std::span<const Message> outgoing,
                           std::span<const Message> incoming) {
  const std::scoped_lock lock(mutex_);
  mailboxes_[worker].offered.assign(outgoing.begin(), outgoing.end());
  mailboxes_[worker].awaited.assign(incoming.begin(), incoming.end());
  for (const Message& message : outgoing) notify(message.peer);
}

bool ThreadExchange::advance(std::size_t worker) {
  std::unique_lock lock(mutex_);
  Mailbox& mailbox = mailboxes_[worker];
  mailbox.notified = false;
  const auto is_mine = [&](const Message& message) { return message.peer == worker; };
  for (auto wanted = mailbox.awaited.begin(); wanted != mailbox.awaited.end() && !cancelled_;) {
    std::vector<Message>& offered = mailboxes_[wanted->peer].offered;
    const auto found = std::find_if(offered.begin(), offered.end(), is_mine);
    if (found == offered.end()) {
      ++wanted;
      continue;
    }
    const std::span<std::byte> bytes = found->bytes;
    if (bytes.size() != wanted->bytes.size())
      throw std::logic_error("two workers disagree on the size of a message");
    lock.unlock();
    std::copy(bytes.begin(), bytes.end(), wanted->bytes.begin());
    lock.lock();
    std::erase_if(offered, is_mine);
    notify(wanted->peer);
    wanted = mailbox.awaited.erase(wanted);
  }
  if (mailbox.awaited.empty() && mailbox.offered.empty()) return true;
  if (cancelled_) throw ExchangeCancelled();
  return false;
}

void ThreadExchange::pause(std::size_t worker) {
  std::unique_lock lock(mutex_);
  Mailbox& mailbox = mailboxes_[worker];
  mailbox.changed.wait_for(lock, std::chrono::microseconds(250), [&] { return mailbox.notified; });
  mailbox.notified = false;
}

void ThreadExchange::cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
}

void ThreadExchange::notify(std::size_t worker) {
  mailboxes_[worker].notified = true;
  mailboxes_[worker].changed.notify_one();
}

}  // namespace polyglow
