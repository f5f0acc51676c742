#include "compute/comm/device_exchange.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <future>

#include "compute/comm/thread_exchange.hpp"

namespace polyglow {
namespace {

/// Calls `work` on three threads, as workers 0, 2 and 3 of four. Worker 1 takes no part in the exchange.
void on_three_workers(const std::function<void(const Device&, DeviceExchange&)>& work) {
  ProgramCache programs;
  ThreadExchange threads(4);
  const DeviceInfo info = list_devices().front();
  const std::vector<std::size_t> members{0, 2, 3};
  std::vector<std::future<void>> workers;
  workers.reserve(members.size());
  for (const std::size_t worker : members) {
    workers.push_back(std::async(std::launch::async, [&, worker] {
      const Device device(info, programs);
      DeviceExchange exchange(device, threads, members, worker, [] {});
      work(device, exchange);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

TEST(DeviceExchange, CarriesEachMessageFromDeviceToDevice) {
  on_three_workers([](const Device& device, DeviceExchange& exchange) {
    const auto self = static_cast<cl_uint>(exchange.self());
    for (cl_uint round = 1; round < 100; ++round) {
      // In round r, each member sends m * r quads to member m, so member 0 gets none.
      std::vector<Quad> payload;
      std::vector<Share> outgoing;
      std::vector<Quad> expected;
      for (cl_uint member = 0; member < 3; ++member) {
        outgoing.push_back({payload.size(), std::size_t{member} * round});
        payload.resize(outgoing.back().end(), {self, member, round});
        if (member != self)
          expected.resize(expected.size() + std::size_t{self} * round, {member, self, round});
      }
      const cl::Buffer buffer = device.upload(payload);
      exchange.send(buffer, outgoing, std::vector(3, std::size_t{self} * round));
      EXPECT_EQ(device.read_all<Quad>(exchange.receive(), expected.size()), expected);
    }
    EXPECT_EQ(exchange.bytes_received(), 2 * sizeof(Quad) * self * 4950);
  });
}

TEST(DeviceExchange, AllGatherGivesNothingIfOneWorkerStops) {
  on_three_workers([](const Device& /*device*/, DeviceExchange& exchange) {
    const std::vector<Quad> contribution{{static_cast<cl_uint>(exchange.self())}};
    EXPECT_EQ(exchange.all_gather(exchange.self() != 1, contribution), std::nullopt);
    EXPECT_EQ(exchange.all_gather(true, contribution), (std::vector<Quad>{{0}, {1}, {2}}));
  });
}

TEST(DeviceExchange, KeepsWorkingWhileItWaitsUntilCancelled) {
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  ThreadExchange threads(2);
  DeviceExchange exchange(device, threads, {0, 1}, 0, [&] { threads.cancel(); });
  EXPECT_THROW(exchange.all_gather(true, {}), ExchangeCancelled);
}

}  // namespace
}  // namespace polyglow
