#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace polyglow {

/// Calls `work` with each index below `count`, on every core. A thread takes `chunk` indices at a time.
template <typename Work>
void for_each_index(std::size_t count, std::size_t chunk, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_chunks = [&] {
    for (std::size_t first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
      for (std::size_t index = first; index < std::min(first + chunk, count); ++index) work(index);
    }
  };
  const std::size_t threads = std::min<std::size_t>(count / chunk, std::thread::hardware_concurrency());
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, take_chunks));
  take_chunks();
  for (std::future<void>& other : others) other.get();
}

}  // namespace polyglow
