#include "compute/comm/device_exchange.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <latch>

#include "compute/comm/thread_exchange.hpp"

namespace polyglow {
namespace {

/// Calls `work` on three threads, as workers 0, 2 and 3 of four. Worker 1 takes no part in the exchange. The
/// last worker seems to have a driver of its own, so that messages to it and from it are copied and not
/// borrowed.
void on_three_workers(const std::function<void(const Device&, DeviceExchange&)>& work) {
  ProgramCache programs;
  ThreadExchange threads(4);
  const DeviceInfo info = list_devices().front();
  const std::vector<std::size_t> members{0, 2, 3};
  std::latch finished(3);
  std::vector<std::future<void>> workers;
  workers.reserve(members.size());
  for (const std::size_t worker : members) {
    workers.push_back(std::async(std::launch::async, [&, worker] {
      DeviceInfo own = info;
      if (worker == members.back()) {
        own.type = DeviceType::gpu;
        own.inline_ptx = false;
      }
      const Device device(own, programs);
      DeviceExchange exchange(device, threads, members, worker, {});
      work(device, exchange);
      finished.arrive_and_wait();
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

/// In a round of some `size`, each member sends m * size quads to member m, so member 0 gets none.
void expect_round_arrives(const Device& device, DeviceExchange& exchange, cl_uint size) {
  const auto self = static_cast<cl_uint>(exchange.self());
  const std::vector<Quad> note(self, {self, size});
  std::vector<Quad> payload;
  std::vector<Message> messages;
  std::vector<Quad> expected;
  for (cl_uint member = 0; member < 3; ++member) {
    messages.push_back({note, {payload.size(), std::size_t{member} * size}});
    for (cl_uint k = 0; k < member * size; ++k) payload.push_back({self, member, size, k});
    for (cl_uint k = 0; k < self * size && member != self; ++k) expected.push_back({member, self, size, k});
  }
  exchange.send(true, messages, device.upload(payload));
  EXPECT_TRUE(exchange.await_notes());
  for (cl_uint member = 0; member < 3; ++member)
    EXPECT_TRUE(std::ranges::equal(exchange.note(member), std::vector(member, Quad{member, size})));
  EXPECT_TRUE(device.read_all<Quad>(exchange.receive(), expected.size()) == expected) << size;
}

TEST(DeviceExchange, CarriesNotesAndPayloadsOfSizesThatOnlyTheSenderKnows) {
  on_three_workers([](const Device& device, DeviceExchange& exchange) {
    for (cl_uint size = 1; size < 100; ++size) expect_round_arrives(device, exchange, size);
    // Each round brings the notes and payloads of the other two members.
    const std::size_t self = exchange.self();
    EXPECT_EQ(exchange.bytes_received(), sizeof(Quad) * (99 * (3 - self) + 2 * self * 4950));
  });
}

TEST(DeviceExchange, CarriesLargePayloadsInPieces) {
  on_three_workers([](const Device& device, DeviceExchange& exchange) {
    const auto piece = static_cast<cl_uint>(piece_quads(1));
    for (const cl_uint size : {piece, piece + 1, 5 * piece + 3}) expect_round_arrives(device, exchange, size);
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
  DeviceExchange exchange(device, threads, {0, 1}, 0, {.while_waiting = [&] { threads.cancel(); }});
  EXPECT_THROW(exchange.all_gather(true, {}), ExchangeCancelled);
}

}  // namespace
}  // namespace polyglow
