// The device's Morton sort and the host's keys, against a sort of interleaved bits.
#include "compute/tree/morton_sort.hpp"

#include <gtest/gtest.h>

#include "tests/support/launch_tally.hpp"
#include "tests/unit/compute/tree/plain_morton.hpp"

namespace polyglow::tree_testing {
namespace {

constexpr std::size_t sort_tile = SORT_TILE;

MortonKey host_key(const Particles& particles, std::uint32_t index) {
  const glm::vec3 position = particles[index].position;
  const glm::vec3 residue = particles[index].position - glm::dvec3(position);
  return key_of(&position, index, &residue);
}

/// In the GPU form, a fast device merges by ranks, and a slow one in pairs.
DeviceInfo device_of_speed(bool fast) {
  DeviceInfo info = list_devices().front();
  info.nominal_rate = fast ? 1e13 : 1;
  return info;
}

/// A sort in one kernel form and one precision. Its buffers are reused from call to call, as in a run.
class DeviceSort {
 public:
  DeviceSort(KernelForm form, bool extended, bool fast)
      : device_(device_of_speed(fast), programs_), extended_(extended), form_(form), sort_(new_sort()) {}

  /// Sorts the particles, and expects the host's keys in the plain order.
  void check(Layout layout, std::size_t count) {
    const Particles particles = particles_in(layout, count, extended_);
    std::vector<MortonKey> keys;
    for (const std::uint32_t index : morton_order(particles)) keys.push_back(host_key(particles, index));
    const std::vector<cl_uint> expected = sort_.packed(keys);
    const Shard shard = shard_of(device_, particles, extended_);
    // In the GPU form, these have no splitters, those of other particles, and those of the same.
    MortonSort unused = new_sort();
    for (MortonSort* sort : {&unused, &sort_, &sort_}) {
      EXPECT_EQ(sorted_words(*sort, shard, expected.size()), expected)
          << count << " particles in layout " << static_cast<int>(layout);
    }
  }

  /// Begins the sort when the last rows have yet to arrive, and expects the same keys as from a plain sort.
  void check_begun(std::size_t own, std::size_t incoming) {
    Shard shard = shard_of(device_, particles_in(Layout::spread, own + incoming));
    const std::vector<cl_uint> expected = sorted_words(sort_, shard, 4 * shard.rows());
    const auto positions = device_.read_all<Quad>(shard.next_positions(), shard.rows());
    device_.fill(shard.next_positions(), cl_uint{0}, own * sizeof(Quad), incoming * sizeof(Quad));
    shard.keep(own);
    shard.add_incoming(incoming);
    MortonSort unused = new_sort();
    unused.begin(shard);
    device_.write(shard.next_positions(), 0, positions.size() * sizeof(Quad), positions.data());
    EXPECT_EQ(sorted_words(unused, shard, expected.size()), expected)
        << own << " rows and " << incoming << " more";
  }

  /// The rows of coincident particles in sorted order, when their input indices fall by `step` from each to
  /// the next.
  std::vector<cl_uint> rows_with_reversed_indices(std::size_t count, std::size_t step = 1) {
    const Shard shard = shard_of(device_, particles_in(Layout::coincident, count));
    std::vector<cl_uint> labels(2 * count);
    for (std::size_t row = 0; row < count; ++row)
      labels[2 * row] = static_cast<cl_uint>((count - 1 - row) * step);
    device_.write(shard[Column::label], 0, labels.size() * sizeof(cl_uint), labels.data());
    const std::vector<cl_uint> words = sorted_words(sort_, shard, 4 * count);
    std::vector<cl_uint> rows(count);
    for (std::size_t place = 0; place < count; ++place) rows[place] = words[4 * place + 3];
    return rows;
  }

 private:
  MortonSort new_sort() const { return {device_, TreeFormat({4}, 0, extended_, false), form_}; }

  std::vector<cl_uint> sorted_words(MortonSort& sort, const Shard& shard, std::size_t words) {
    LaunchTally scheduler(1);
    EXPECT_TRUE(sort.sort(shard, scheduler));
    return device_.read_all<cl_uint>(sort.keys(), words);
  }

  ProgramCache programs_;
  Device device_;
  bool extended_;
  KernelForm form_;
  MortonSort sort_;
};

/// Runs a check with a sort of each kernel form.
void in_both_forms(bool extended, const std::function<void(DeviceSort&)>& check) {
  for (const auto& [form, fast] :
       {std::pair(KernelForm::cpu, false), {KernelForm::gpu, false}, {KernelForm::gpu, true}}) {
    SCOPED_TRACE(form == KernelForm::cpu ? "CPU form" : fast ? "GPU form, by ranks" : "GPU form");
    DeviceSort sort(form, extended, fast);
    check(sort);
  }
}

TEST(MortonSort, HostKeysCompareAsInterleavedBits) {
  for (const Layout layout : {Layout::spread, Layout::lattice, Layout::tiny_clump}) {
    const Particles particles = particles_in(layout, 500, true);
    std::vector<std::uint32_t> order(particles.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, precedes, [&](std::uint32_t index) { return host_key(particles, index); });
    EXPECT_EQ(order, morton_order(particles)) << "layout " << static_cast<int>(layout);
  }
}

TEST(MortonSort, MatchesThePlainOrderAroundTheEdgesOfTiles) {
  in_both_forms(false, [](DeviceSort& sort) {
    for (const std::size_t count : std::vector<std::size_t>{
             5 * sort_tile + 3, SORT_WAYS * sort_tile, (SORT_WAYS + 2) * sort_tile + 1, 0, 1, 2, SORT_ITEMS,
             SORT_ITEMS + 1, sort_tile - 1, sort_tile, sort_tile + 1, 2 * sort_tile, 2 * sort_tile + 1})
      sort.check(Layout::spread, count);
  });
}

TEST(MortonSort, MatchesThePlainOrderWhenAllFallInOneBucket) {
  in_both_forms(false, [](DeviceSort& sort) {
    for (const std::size_t count : std::vector<std::size_t>{LARGEST_BUCKET, LARGEST_BUCKET + 1}) {
      sort.check(Layout::spread, 5);
      sort.check(Layout::lattice, count);
    }
  });
}

TEST(MortonSort, CanBeginBeforeTheIncomingRowsArrive) {
  in_both_forms(false, [](DeviceSort& sort) {
    sort.check_begun(2 * sort_tile + 5, sort_tile);
    sort.check_begun(2 * sort_tile, 0);
    sort.check_begun(3, 4);
  });
}

TEST(MortonSort, KeepsEqualKeysInInputOrder) {
  in_both_forms(false, [](DeviceSort& sort) {
    sort.check(Layout::lattice, 3 * sort_tile + 1);
    sort.check(Layout::coincident, 2 * sort_tile + 1);
  });
}

TEST(MortonSort, BreaksTiesByInputIndexAndNotByRow) {
  in_both_forms(false, [](DeviceSort& sort) {
    std::vector<cl_uint> backwards(2 * sort_tile + 5);
    std::iota(backwards.rbegin(), backwards.rend(), 0);
    EXPECT_EQ(sort.rows_with_reversed_indices(backwards.size()), backwards);
  });
}

TEST(MortonSort, LosesNoRowWhenOnlyTheHighWordsOfIndicesDiffer) {
  in_both_forms(false, [](DeviceSort& sort) {
    std::vector<cl_uint> all(2 * sort_tile + 5);
    std::iota(all.begin(), all.end(), 0);
    for (int repeat = 0; repeat < 2; ++repeat) {
      std::vector<cl_uint> rows = sort.rows_with_reversed_indices(all.size(), std::size_t{1} << 32U);
      std::ranges::sort(rows);
      EXPECT_EQ(rows, all);
    }
  });
}

TEST(MortonSort, OrdersByTheResiduesInExtendedPrecision) {
  in_both_forms(true, [](DeviceSort& sort) {
    for (const Layout layout : {Layout::tiny_clump, Layout::spread, Layout::lattice})
      sort.check(layout, 2 * sort_tile + 1);
  });
}

}  // namespace
}  // namespace polyglow::tree_testing
