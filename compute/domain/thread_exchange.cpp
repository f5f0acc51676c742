#include "compute/domain/thread_exchange.hpp"

#include <algorithm>

namespace polyglow {

std::size_t ThreadExchange::all_gather(std::size_t rank, std::span<std::byte> rows, std::size_t row_bytes,
                                       const Partition& partition, const std::function<void()>& meanwhile) {
  offered_[rank] = rows.data();
  meet(meanwhile);
  std::size_t received = 0;
  for (std::size_t other = 0; other < partition.size(); ++other) {
    if (other == rank || partition[rank].count == 0) continue;
    const std::size_t offset = partition[other].first * row_bytes;
    const std::size_t bytes = partition[other].count * row_bytes;
    std::copy_n(offered_[other] + offset, bytes, rows.data() + offset);
    received += bytes;
  }
  meet(meanwhile);
  return received;
}

void ThreadExchange::cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  met_.notify_all();
}

void ThreadExchange::meet(const std::function<void()>& meanwhile) {
  std::unique_lock lock(mutex_);
  const std::size_t meeting = meetings_;
  if (!cancelled_ && ++waiting_ == offered_.size()) {
    waiting_ = 0;
    ++meetings_;
    met_.notify_all();
  }
  while (!met_.wait_for(lock, std::chrono::milliseconds(4),
                        [&] { return cancelled_ || meetings_ != meeting; })) {
    lock.unlock();
    meanwhile();
    lock.lock();
  }
  if (meetings_ == meeting) throw ExchangeCancelled();
}

}  // namespace polyglow
