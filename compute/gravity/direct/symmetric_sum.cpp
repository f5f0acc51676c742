#include "compute/gravity/direct/symmetric_sum.hpp"

#include <algorithm>
#include <bit>

namespace polyglow {
namespace {

constexpr std::size_t total_quads = sizeof(cl_ulong4) / sizeof(Quad);

}  // namespace

SymmetricSum::SymmetricSum(const Device& device, const Gravity& gravity)
    : device_(device),
      gravity_(gravity),
      program_(device.build("direct_symmetric.cl", Precision::fp32,
                            gravity.pair_defines() + (device.info().wide_atomics ? " -D WIDE_ATOMICS" : ""))),
      sum_pairs_(program_, "sum_pairs"),
      pack_totals_(program_, "pack_totals"),
      finish_pairs_(program_, "finish_pairs"),
      left_count_(device.allocate(sizeof(cl_uint))),
      pacer_("direct", device.info().nominal_rate / 4) {}

bool SymmetricSum::suits(std::size_t count, const Parameters& parameters) {
  // With fewer particles the one-sided sum is about as fast, and needs fewer rounds between workers. With
  // more, the counts of tasks and of terms would overflow.
  return count >= 65536 && count <= std::size_t{1} << 27U && parameters.precision == Precision::fp32 &&
         !traits_of(parameters.integrator).jerks;
}

std::size_t SymmetricSum::scratch_bytes(std::size_t count, std::size_t own_count) {
  return count * sizeof(cl_ulong4) * (own_count < count ? 3 : 1);
}

std::optional<std::size_t> SymmetricSum::evaluate(const Request& request, DeviceExchange& exchange,
                                                  LaunchScheduler& scheduler) {
  const Share own = request.shares[exchange.self()];
  const cl::Buffer* received = exchange_totals(sum_pairs(request, own, scheduler), request.shares, exchange);
  if (received == nullptr) return std::nullopt;
  device_.fill(left_count_, cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(finish_pairs_, {own.count}, sums_.get(), request.last_forces, request.shares.back().end(),
                 own.first, own.count, *received, exchange.members() - 1,
                 static_cast<float>(gravity_.gravitational_constant),
                 static_cast<float>(1 / gravity_.gravitational_constant), request.forces, left_count_,
                 request.left_rows, request.left_places);
  return device_.read<cl_uint>(left_count_, 0);
}

bool SymmetricSum::sum_pairs(const Request& request, Share own, LaunchScheduler& scheduler) {
  const std::size_t count = request.shares.back().end();
  constexpr std::size_t block = SYMMETRIC_BLOCK;
  const std::size_t blocks = divide_up(count, block);
  // Short runs give a small system enough tasks to fill a large GPU evenly.
  const std::size_t run_length = std::clamp<std::size_t>(std::bit_floor(count / 256), GPU_GROUP_SIZE, block);
  const std::size_t runs = (blocks / 2 + 1) * block / run_length;
  const auto task_at = [&](std::size_t row) { return blocks * runs * row / count; };

  const std::size_t bytes = count * sizeof(cl_ulong4);
  device_.fill(sums_.reserve(device_, bytes), cl_uint{0}, 0, bytes);
  const DirectSum::Details details = request.details.or_else(request.sources);
  return pacer_.run(
      scheduler,
      {.items = task_at(own.end()) - task_at(own.first), .cost = static_cast<double>(2 * block * run_length)},
      [&](std::size_t first, std::size_t tasks) {
        device_.launch(sum_pairs_, {.width = tasks * GPU_GROUP_SIZE, .group = GPU_GROUP_SIZE},
                       request.sources, details.motions, details.position_residues, request.last_forces,
                       count, static_cast<float>(gravity_.softening_squared()),
                       static_cast<float>(1 / gravity_.gravitational_constant), runs, run_length,
                       task_at(own.first) + first, sums_.get());
      });
}

/// Returns the other members' parts of this one's totals, or null if any member has abandoned the step.
const cl::Buffer* SymmetricSum::exchange_totals(bool active, const Partition& shares,
                                                DeviceExchange& exchange) {
  if (exchange.alone()) return active ? &sums_.get() : nullptr;
  const std::size_t count = shares.back().end();
  const cl::Buffer& outbox = exchange.outbox(count * total_quads);
  device_.launch(pack_totals_, {count}, sums_.get(), count, outbox);
  std::vector<Message> messages;
  for (const Share share : shares)
    messages.push_back({.payload = {share.first * total_quads, share.count * total_quads}});
  exchange.send(active, messages, outbox);
  return exchange.await_notes() ? &exchange.receive() : nullptr;
}

}  // namespace polyglow
