#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <latch>
#include <numeric>
#include <random>

#include "compute/comm/thread_exchange.hpp"
#include "compute/domain/migration.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

/// What one worker holds after its particles have moved.
struct HeldRows {
  std::vector<std::size_t> loaded;  ///< The input indices of the rows that it started with.
  std::size_t count = 0;            ///< The rows of `state` that it holds, with the incoming ones.
  HostState state;
  std::vector<glm::vec4> next_positions{};
  Domain domain{};
};

/// The parameter says whether the state has residues. It has jerks too, so every column that migrates is
/// there.
class MigrationOfRows : public testing::TestWithParam<bool> {
 protected:
  static constexpr std::size_t count = 500;

  MigrationOfRows() {
    start.set_extended(GetParam());
    // Every value but the position and the label, which decide the owner, gets bytes of its own.
    std::mt19937 random(static_cast<std::uint32_t>(start.columns().size()));
    for (const Column column : start.columns()) {
      if (column == Column::position || column == Column::position_residue || column == Column::label)
        continue;
      std::generate(start.row(column, 0), start.row(column, count),
                    [&] { return static_cast<std::byte>(random()); });
    }
  }

  /// Each particle is predicted to be where another one is now, so most change domains.
  [[nodiscard]] glm::vec4 destination(std::size_t input_index) const {
    glm::vec4 position{0};
    std::memcpy(&position, start.row(Column::position, (input_index * 7 + 3) % count), sizeof position);
    return position;
  }

  HeldRows migrate(const DeviceInfo& info, Exchange& exchange, const Partition& partition, std::size_t self) {
    const Device device(info, programs);
    std::vector<std::size_t> members(partition.size());
    std::iota(members.begin(), members.end(), 0);
    DeviceExchange link(device, exchange, members, self, {});
    Migration migration(device, RowLayout(start.columns()));
    const Distribution distribution = Distribution::along_curve(start, partition);
    const Borders borders(device, distribution, start.extended());
    Shard shard(device, start, distribution.rows_of(start, self));

    HeldRows held{{}, 0, start};
    shard.download(held.state, 0);
    std::vector<glm::vec4> next;
    for (std::size_t row = 0; row < shard.count(); ++row) {
      held.loaded.push_back(held.state.input_index(row));
      next.push_back(destination(held.loaded.back()));
    }
    device.write(shard.next_positions(), 0, std::span(next).size_bytes(), next.data());

    MortonSort sort(device, TreeFormat({5}, 0, GetParam(), false), form_for(info));
    ImmediateLaunches launches;
    const Migration::Outcome outcome =
        migration.migrate(shard, borders, sort, self != 1, link, launches).value();
    EXPECT_FALSE(outcome.unanimous);
    held.domain = outcome.domain;
    migrated.arrive_and_wait();
    held.count = shard.rows();
    held.next_positions = device.read_all<glm::vec4>(shard.next_positions(), held.count);
    shard.keep(held.count);
    shard.download(held.state, 0);
    return held;
  }

  /// Launches at once, and never abandons.
  struct ImmediateLaunches final : LaunchScheduler {
    [[nodiscard]] double launch_seconds() const override { return 1; }
    Launch launch(std::string_view /*phase*/, const std::function<void()>& enqueue, bool /*brief*/) override {
      enqueue();
      return {Outcome::disturbed};
    }
  };

  std::latch migrated{3};  ///< No worker may free what it sent before all have received it.
  ProgramCache programs;
  HostState start{unequal_cluster(count), {}, {.integrator = IntegratorKind::hermite}};
};

INSTANTIATE_TEST_SUITE_P(Residues, MigrationOfRows, testing::Bool());

TEST_P(MigrationOfRows, SendsEveryColumnToTheOwnerOfTheNextPosition) {
  const Partition partition = split(count, std::vector{1.0, 3.0, 2.0});
  const DeviceInfo info = list_devices().front();
  ThreadExchange exchange(partition.size());
  std::vector<std::future<HeldRows>> workers;
  workers.reserve(partition.size());
  for (std::size_t self = 0; self < partition.size(); ++self)
    workers.push_back(
        std::async(std::launch::async, [&, self] { return migrate(info, exchange, partition, self); }));

  // On the host, the domains are the runs of the sorted keys.
  std::vector<MortonKey> sorted;
  sorted.reserve(count);
  for (std::uint32_t row = 0; row < count; ++row)
    sorted.push_back(key_of(start.row(Column::position, row), row));
  std::ranges::sort(sorted, precedes);
  const auto in_domain = [&](Share domain, const void* position, std::size_t index) {
    const MortonKey key = key_of(position, static_cast<std::uint32_t>(index));
    return (domain.first == 0 || !precedes(key, sorted[domain.first])) &&
           (domain.end() == count || precedes(key, sorted[domain.end()]));
  };

  std::size_t before = 0;
  for (std::size_t self = 0; self < partition.size(); ++self) {
    const HeldRows held = workers[self].get();
    std::vector<std::size_t> own;
    std::vector<std::size_t> expected;
    std::size_t now_inside = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const glm::vec4 next = destination(index);
      now_inside += in_domain(partition[self], &next, index) ? 1 : 0;
      if (in_domain(partition[self], start.row(Column::position, index), index)) {
        own.push_back(index);
      } else if (in_domain(partition[self], &next, index)) {
        expected.push_back(index);
      }
    }
    EXPECT_EQ(own.size(), partition[self].count);
    EXPECT_EQ(held.loaded, own);
    EXPECT_EQ(held.domain.places.first, std::exchange(before, before + now_inside));
    EXPECT_EQ(held.domain.places.count, now_inside);
    EXPECT_GT(expected.size(), 20);

    std::vector<std::size_t> arrived;
    for (std::size_t row = own.size(); row < held.count; ++row) {
      const std::size_t index = arrived.emplace_back(held.state.input_index(row));
      ASSERT_LT(index, count);
      EXPECT_EQ(held.next_positions[row], destination(index));
      for (const Column column : start.columns()) {
        EXPECT_TRUE(
            std::equal(start.row(column, index), start.row(column, index + 1), held.state.row(column, row)))
            << info_of(column).name;
      }
    }
    EXPECT_THAT(arrived, testing::UnorderedElementsAreArray(expected));
  }
}

}  // namespace

}  // namespace polyglow
