#include "compute/domain/distribution.hpp"

#include <algorithm>

#include "compute/model/ranks/collectives.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

MortonKey key_of_row(const HostState& state, std::size_t row) {
  return key_of(state.row(Column::position, row), static_cast<std::uint32_t>(state.input_index(row)),
                state.extended() ? state.row(Column::position_residue, row) : nullptr);
}

}  // namespace

Distribution Distribution::along_curve(const HostState& state, Partition partition, Communicator& ranks) {
  Distribution distribution{std::move(partition)};
  if (distribution.partition.size() == 1) return distribution;
  const Share own = part_of_list(ranks, state.count()).own;
  // Each domain gets enough of the sample for its share to be within a few per cent.
  const std::size_t size = std::max<std::size_t>(65536, 2048 * distribution.partition.size());
  std::vector<MortonKey> sample;
  for (const std::size_t place : spread_indices(distribution.count(), size)) {
    if (own.holds(place)) sample.push_back(key_of_row(state, place - own.first));
  }
  sample = ranks.gather(sample);
  std::ranges::sort(sample, precedes);
  for (const Share share : std::span(distribution.partition).subspan(1))
    distribution.borders.push_back(sample[share.first * sample.size() / distribution.count()]);
  return distribution;
}

Distribution Distribution::in_input_order(const HostState& state, Partition partition, Communicator& ranks) {
  Distribution distribution{std::move(partition)};
  std::vector<std::size_t> counts(distribution.partition.size());
  for (std::size_t row = 0; row < state.count(); ++row) {
    if (state.mass(row) > 0) ++counts[distribution.member_of(state, row)];
  }
  for (const std::size_t count : reduce_each(ranks, counts, std::plus()))
    distribution.massive.push_back(
        {distribution.massive.empty() ? 0 : distribution.massive.back().end(), count});
  return distribution;
}

std::size_t Distribution::member_of(const HostState& state, std::size_t row) const {
  return static_cast<std::size_t>(
      borders.empty()
          ? std::ranges::upper_bound(partition, state.input_index(row), {}, &Share::end) - partition.begin()
          : std::ranges::upper_bound(borders, key_of_row(state, row), precedes) - borders.begin());
}

std::vector<std::uint32_t> Distribution::rows_of(const HostState& state, std::size_t member) const {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < state.count(); ++row) {
    if (member_of(state, row) == member) rows.push_back(row);
  }
  return rows;
}

}  // namespace polyglow
