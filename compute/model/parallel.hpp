#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <thread>
#include <vector>

#include "compute/model/share.hpp"

namespace polyglow {

/// Calls `work` with each index below `count`, on every core. A thread takes `chunk` indices at a time.
template <typename Work>
void for_each_index(std::size_t count, std::size_t chunk, const Work& work) {
  if (count < 2 * chunk) {
    for (std::size_t index = 0; index < count; ++index) work(index);
    return;
  }
  std::atomic<std::size_t> next = 0;
  const auto take_chunks = [&] {
    for (std::size_t first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
      for (std::size_t index = first; index < std::min(first + chunk, count); ++index) work(index);
    }
  };
  const std::size_t threads = std::min<std::size_t>(count / chunk, std::thread::hardware_concurrency());
  std::vector<std::future<void>> others;
  // Starting a thread can take longer than a chunk does.
  while (others.size() + 1 < threads && next < count)
    others.push_back(std::async(std::launch::async, take_chunks));
  take_chunks();
  for (std::future<void>& other : others) other.get();
}

/// A pass over this many particles is worth a thread.
inline constexpr std::size_t rows_for_thread = 65536;

/// Calls `work` with each row of a list of particles, on every core.
template <typename Work>
void for_each_row(std::size_t count, const Work& work) {
  for_each_index(count, rows_for_thread, work);
}

/// Calls `work` with consecutive runs of the rows, on every core.
template <typename Work>
void for_each_run(std::size_t count, const Work& work) {
  for_each_index((count + rows_for_thread - 1) / rows_for_thread, 1, [&](std::size_t run) {
    const std::size_t first = run * rows_for_thread;
    work(Share{first, std::min(rows_for_thread, count - first)});
  });
}

/// Returns the result for each of those runs, in order.
template <typename ResultOf>
auto map_runs(std::size_t count, const ResultOf& result_of) {
  std::vector<std::invoke_result_t<ResultOf, Share>> results((count + rows_for_thread - 1) / rows_for_thread);
  for_each_run(count, [&](Share run) { results[run.first / rows_for_thread] = result_of(run); });
  return results;
}

/// Combines `value_of(row)` for all the rows, on every core. `neutral` must change no value that it is
/// combined with, and the result must not depend on how the rows are grouped, as a sum of reals would.
template <typename Value, typename ValueOf, typename Combine>
Value reduce_rows(std::size_t count, Value neutral, const Combine& combine, const ValueOf& value_of) {
  const std::vector<Value> parts = map_runs(count, [&](Share run) {
    Value part = neutral;
    for (std::size_t row = run.first; row < run.end(); ++row) part = combine(part, Value(value_of(row)));
    return part;
  });
  return std::accumulate(parts.begin(), parts.end(), neutral, combine);
}

template <typename Holds>
std::size_t count_rows_where(std::size_t count, const Holds& holds) {
  return reduce_rows(count, std::size_t{0}, std::plus(), holds);
}

/// Returns `count` if there is no such row.
template <typename Holds>
std::size_t first_row_where(std::size_t count, const Holds& holds) {
  return reduce_rows(count, count, std::ranges::min,
                     [&](std::size_t row) { return holds(row) ? row : count; });
}

}  // namespace polyglow
