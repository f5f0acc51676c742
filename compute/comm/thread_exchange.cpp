#include "compute/comm/thread_exchange.hpp"

#include <algorithm>

namespace polyglow {

void ThreadExchange::start(std::size_t worker, std::span<const Message> outgoing,
                           std::span<const Message> incoming) {
  const std::scoped_lock lock(mutex_);
  desks_[worker].offered.assign(outgoing.begin(), outgoing.end());
  desks_[worker].awaited.assign(incoming.begin(), incoming.end());
  for (const Message& letter : outgoing) stir(letter.peer);
}

bool ThreadExchange::advance(std::size_t worker) {
  std::unique_lock lock(mutex_);
  Desk& desk = desks_[worker];
  desk.stirred = false;
  const auto is_mine = [&](const Message& letter) { return letter.peer == worker; };
  for (auto room = desk.awaited.begin(); room != desk.awaited.end() && !cancelled_;) {
    std::vector<Message>& offered = desks_[room->peer].offered;
    const auto found = std::find_if(offered.begin(), offered.end(), is_mine);
    if (found == offered.end()) {
      ++room;
      continue;
    }
    const std::span<std::byte> bytes = found->bytes;
    if (bytes.size() != room->bytes.size())
      throw std::logic_error("two workers disagree on the size of a letter");
    lock.unlock();
    std::copy(bytes.begin(), bytes.end(), room->bytes.begin());
    lock.lock();
    std::erase_if(offered, is_mine);
    stir(room->peer);
    room = desk.awaited.erase(room);
  }
  if (desk.awaited.empty() && desk.offered.empty()) return true;
  if (cancelled_) throw ExchangeCancelled();
  return false;
}

void ThreadExchange::pause(std::size_t worker) {
  std::unique_lock lock(mutex_);
  Desk& desk = desks_[worker];
  desk.stirring.wait_for(lock, std::chrono::microseconds(250), [&] { return desk.stirred; });
  desk.stirred = false;
}

void ThreadExchange::cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
}

void ThreadExchange::stir(std::size_t worker) {
  desks_[worker].stirred = true;
  desks_[worker].stirring.notify_one();
}

}  // namespace polyglow
