#include <gmock/gmock.h>

#include <future>

#include "compute/comm/device_exchange.hpp"
#include "compute/comm/thread_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/tree/morton_key.hpp"

namespace polyglow {
namespace {

using Numbers = std::vector<double>;

TEST(Partition, CoversEveryRowOnce) {
  EXPECT_EQ(split(10, Numbers{1, 1, 1}), (Partition{{0, 3}, {3, 4}, {7, 3}}));
  EXPECT_EQ(split(8, Numbers{0, 3, 0, 1, 0}), (Partition{{0, 0}, {0, 6}, {6, 0}, {6, 2}, {8, 0}}));
  EXPECT_EQ(split(1, Numbers{1, 1, 1}), (Partition{{0, 0}, {0, 1}, {1, 0}}));
}

TEST(MortonKey, OrdersBySignThenByTheCoarsestPlaneThenByIndex) {
  const auto key = [](float x, float y, float z, std::uint32_t index = 0) {
    return key_of(std::array{x, y, z}.data(), index);
  };
  const std::vector<MortonKey> rising{
      key(0, 0, 0),    key(-0.0F, 0, 0, 1), key(0, 1e-30F, 0), key(1, 1, 1.25F), key(1.25F, 1, 1),
      key(1, 1, 1.5F), key(0, 0, 1e9F),     key(9, 9, -1),     key(0, -1, 0),    key(-1e-9F, 0, 0)};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j)
      EXPECT_EQ(precedes(rising[i], rising[j]), i < j) << i << ' ' << j;
  }
}

TEST(MortonKey, OrdersByTheResiduesWithinOneFloat) {
  const auto key = [](float x, float residue, std::uint32_t index) {
    return key_of(std::array{x, 0.0F, 0.0F}.data(), index, std::array{residue, 0.0F, 0.0F}.data());
  };
  // Floats are 1/16 apart there.
  const std::vector<MortonKey> rising{
      key(999999.9375F, 0.03F, 9), key(1e6F, -0.03F, 8), key(1e6F, -1e-7F, 7), key(1e6F, 0, 6),
      key(1e6F, 1e-7F, 5),         key(-1e6F, 0.01F, 4), key(-1e6F, -0.01F, 3)};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j)
      EXPECT_EQ(precedes(rising[i], rising[j]), i < j) << i << ' ' << j;
  }
}

/// Runs workers 0, 2 and 3 of four as a link's members.
void with_three_couriers(const std::function<void(const Device&, DeviceExchange&)>& work) {
  ProgramCache programs;
  ThreadExchange exchange(4);
  const DeviceInfo info = list_devices().front();
  const std::vector<std::size_t> members{0, 2, 3};
  std::vector<std::future<void>> workers;
  workers.reserve(members.size());
  for (const std::size_t worker : members) {
    workers.push_back(std::async(std::launch::async, [&, worker] {
      const Device device(info, programs);
      DeviceExchange link(device, exchange, members, worker, [] {});
      work(device, link);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

TEST(DeviceExchange, CarriesEachParcelFromDeviceToDevice) {
  with_three_couriers([](const Device& device, DeviceExchange& link) {
    const auto self = static_cast<cl_uint>(link.self());
    for (cl_uint round = 1; round < 100; ++round) {
      // Member m gets m times the round's number of quads, so one gets none.
      std::vector<Quad> outbox;
      std::vector<Share> outgoing;
      std::vector<Quad> expected;
      for (cl_uint member = 0; member < 3; ++member) {
        outgoing.push_back({outbox.size(), std::size_t{member} * round});
        outbox.resize(outgoing.back().end(), {self, member, round});
        if (member != self)
          expected.resize(expected.size() + std::size_t{self} * round, {member, self, round});
      }
      const cl::Buffer buffer = device.upload(outbox);
      link.send(buffer, outgoing, std::vector(3, std::size_t{self} * round));
      EXPECT_EQ(device.read_all<Quad>(link.receive(), expected.size()), expected);
    }
    EXPECT_EQ(link.bytes_received(), 2 * sizeof(Quad) * self * 4950);
  });
}

TEST(DeviceExchange, TellsAllIfOneIsNotGoingOn) {
  with_three_couriers([](const Device& /*device*/, DeviceExchange& link) {
    const std::vector<Quad> note{{static_cast<cl_uint>(link.self())}};
    EXPECT_EQ(link.all_gather(link.self() != 1, note), std::nullopt);
    EXPECT_EQ(link.all_gather(true, note), (std::vector<Quad>{{0}, {1}, {2}}));
  });
}

TEST(DeviceExchange, KeepsWorkingWhileItWaitsUntilCancelled) {
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  ThreadExchange exchange(2);
  DeviceExchange link(device, exchange, {0, 1}, 0, [&] { exchange.cancel(); });
  EXPECT_THROW(link.all_gather(true, {}), ExchangeCancelled);
}

}  // namespace
}  // namespace polyglow
