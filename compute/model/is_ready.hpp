#pragma once

#include <chrono>
#include <future>

namespace polyglow {

/// Whether the future holds a result that get() would return at once. An empty future holds none.
template <typename Value>
bool is_ready(const std::future<Value>& future) {
  return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace polyglow
