// What lets each rank read only its slice of a file. A reader alternates between work on files, which goes
// through read_together(), and collective conclusions about the whole system. Outside read_together() it may
// throw only errors that all ranks reach alike.
#pragma once

#include "app/io/formats/loaded.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/ranks/collectives.hpp"

namespace polyglow {

/// Collective. Does work that makes no collective call, and returns its result. If it fails on any rank, all
/// throw the error of the lowest such rank, which is the one nearest to the start of the particles.
template <typename Work>
auto read_together(Communicator& ranks, const Work& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    ranks.together([&] {
      try {
        work();
      } catch (const std::bad_alloc&) {
        throw InputError(std::string(out_of_memory_message));
      }
    });
  } else {
    std::optional<decltype(work())> result;
    read_together(ranks, [&] { result.emplace(work()); });
    return std::move(*result);
  }
}

/// Collective. Divides an empty snapshot that is to have this many particles, reserves memory for this
/// rank's, and returns their indices. Check the count against the file's size first.
Share reserve_slice(Snapshot& snapshot, std::size_t count, const ReadOptions& options);

/// Collective. Makes ids unsigned, and lists softenings, on every rank if any rank has found such.
void agree_on_fields(Snapshot& snapshot);

/// Follows the blocks of particles that a file stores one after another, such as those of each type.
class BlockCursor {
 public:
  explicit BlockCursor(Share own) : own_(own) {}

  /// The index of this rank's first particle.
  [[nodiscard]] std::size_t first() const { return own_.first; }
  /// Passes the next block, and returns those of its rows that are this rank's.
  Share next(std::size_t rows) {
    const Share common = own_.common_with({passed_, rows});
    const Share in_block{common.count > 0 ? common.first - passed_ : 0, common.count};
    passed_ += rows;
    return in_block;
  }

 private:
  Share own_;
  std::size_t passed_ = 0;
};

/// Collective. Sends each of this rank's `count` values, `value_of(i)`, to the rank `rank_of(value)`, which
/// passes it to `take`. They travel in batches, so that few are under way at a time.
template <typename ValueOf, typename RankOf, typename Take>
void scatter_values(const Slice& slice, std::size_t count, const ValueOf& value_of, const RankOf& rank_of,
                    const Take& take) {
  using Value = decltype(value_of(count));
  Communicator& ranks = slice.ranks();
  if (!slice.divided()) {
    for (std::size_t i = 0; i < count; ++i) take(value_of(i));
    return;
  }
  in_batches(slice, count, [&](Share batch) {
    std::vector<std::vector<Value>> outgoing(ranks.place().size);
    for (std::size_t i = batch.first; i < batch.end(); ++i) {
      const Value value = value_of(i);
      outgoing[rank_of(value)].push_back(value);
    }
    const std::vector<std::vector<Value>> incoming = ranks.all_to_all(std::move(outgoing));
    read_together(ranks, [&] {
      for (const std::vector<Value>& values : incoming) std::ranges::for_each(values, take);
    });
  });
}

}  // namespace polyglow
