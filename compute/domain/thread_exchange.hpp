#pragma once

#include <condition_variable>
#include <mutex>

#include "compute/domain/exchange.hpp"

namespace polyglow {

/// The exchange between threads of one process. They copy straight out of each other's memory, so after a
/// cancellation that memory must live until every worker has left its call.
class ThreadExchange final : public Exchange {
 public:
  explicit ThreadExchange(std::size_t workers) : offered_(workers) {}

  std::size_t all_gather(std::size_t rank, std::span<std::byte> rows, std::size_t row_bytes,
                         const Partition& partition, const std::function<void()>& meanwhile) override;
  void cancel() override;

 private:
  void meet(const std::function<void()>& meanwhile);

  std::vector<const std::byte*> offered_;
  std::mutex mutex_;
  std::condition_variable met_;
  std::size_t waiting_ = 0;
  std::size_t meetings_ = 0;
  bool cancelled_ = false;
};

}  // namespace polyglow
