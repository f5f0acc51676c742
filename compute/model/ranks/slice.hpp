#pragma once

#include "compute/model/ranks/communicator.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

/// Which rows of a table in input order this process holds. The ranks hold consecutive ranges of nearly equal
/// size, and none is empty: a table with fewer rows than there are ranks is whole on each.
///
/// An *index* counts rows from the start of the whole table, and a *row* from the start of the slice.
class Slice {
 public:
  explicit Slice(std::size_t count, Communicator& ranks = one_rank())
      : count_(count), ranks_(count < ranks.place().size ? &one_rank() : &ranks) {}

  /// The number of rows of the whole table.
  [[nodiscard]] std::size_t count() const { return count_; }
  /// The ranks among which the table is divided. It is one_rank() for a whole table.
  [[nodiscard]] Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] bool divided() const { return ranks_->place().size > 1; }

  [[nodiscard]] Share own() const { return of(ranks_->place().rank); }
  [[nodiscard]] Share of(std::size_t rank) const {
    return {first_of(rank), first_of(rank + 1) - first_of(rank)};
  }
  /// Returns the rank that holds an index.
  [[nodiscard]] std::size_t owner(std::size_t index) const {
    return ((index + 1) * ranks_->place().size - 1) / count_;
  }

  /// Collective. Returns `value_of(row)` for each of the indices, which must be the same on all ranks.
  template <typename ValueOf>
  auto pick(std::span<const std::size_t> indices, const ValueOf& value_of) const {
    const Share share = own();
    std::vector<decltype(value_of(share.first))> values;
    // Each rank's values follow those of the ranks before it.
    std::vector<std::size_t> next(ranks_->place().size + 1);
    for (const std::size_t index : indices) {
      if (share.holds(index)) values.push_back(value_of(index - share.first));
      ++next[owner(index) + 1];
    }
    if (!divided()) return values;
    for (std::size_t rank = 1; rank < next.size(); ++rank) next[rank] += next[rank - 1];
    const auto by_rank = ranks_->gather(values);
    values.clear();
    for (const std::size_t index : indices) values.push_back(by_rank[next[owner(index)]++]);
    return values;
  }

 private:
  [[nodiscard]] std::size_t first_of(std::size_t rank) const { return count_ * rank / ranks_->place().size; }

  std::size_t count_;
  Communicator* ranks_;
};

/// Collective. Each rank has the indices `held` of a table in `rows`, and gets the indices that are `wanted`.
/// No two ranks may hold the same index, but several may want it. A row has `width` values.
template <typename Value>
std::vector<Value> move_rows(Communicator& ranks, std::vector<Value> rows, Share held, Share wanted,
                             std::size_t width = 1) {
  struct Shares {
    Share held;
    Share wanted;
  };
  const std::vector<Shares> all = ranks.gather(std::vector{Shares{held, wanted}});
  const auto part = [&](std::vector<Value>& values, Share of, Share common) {
    return std::span(values).subspan((common.first - of.first) * width, common.count * width);
  };
  std::vector<Value> moved(held == wanted ? 0 : wanted.count * width);
  std::vector<Communicator::Outgoing> outgoing;
  std::vector<Communicator::Incoming> incoming;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    const Share out = held.common_with(all[rank].wanted);
    const Share in = wanted.common_with(all[rank].held);
    if (rank == ranks.place().rank) {
      if (held != wanted && in.count > 0)
        std::ranges::copy(part(rows, held, in), part(moved, wanted, in).begin());
      continue;
    }
    if (out.count > 0) outgoing.push_back({rank, std::as_bytes(part(rows, held, out))});
    if (in.count > 0) incoming.push_back({rank, std::as_writable_bytes(part(moved, wanted, in))});
  }
  ranks.transfer(outgoing, incoming);
  return held == wanted ? std::move(rows) : std::move(moved);
}

}  // namespace polyglow
