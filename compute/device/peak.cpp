#include "compute/device/peak.hpp"

#include <fmt/format.h>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {
namespace {

constexpr int runs = 6;

double seconds_of(const Device& device, const std::function<void()>& enqueue) {
  device.wait();
  const Stopwatch stopwatch;
  enqueue();
  device.wait();
  return stopwatch.seconds();
}

void require_right(bool right) {
  if (!right) throw std::runtime_error("a simple kernel gave a wrong result");
}

double peak_flops(const Device& device, const cl::Program& program, std::size_t chains) {
  // The sums stay below 2^24, where fp32 counts exactly.
  constexpr std::size_t rounds = 4096;
  const std::size_t adds = 16 * chains * rounds;
  const std::size_t items =
      round_up(static_cast<std::size_t>(0.2 * device.info().nominal_rate) / adds + 1, 4096);
  cl::Kernel kernel(program, "multiply_add");
  const cl::Buffer results = device.allocate_zeroed(items * sizeof(float));
  const auto run = [&](std::size_t count) {
    return seconds_of(device, [&] { device.launch(kernel, {items}, results, 1.0F, 1.0F, count); });
  };
  run(0);
  std::vector<float> expected = device.read_all<float>(results, items);
  for (float& value : expected) value += static_cast<float>(adds);
  double best = run(rounds);
  for (int again = 1; again < runs; ++again) best = std::min(best, run(rounds));
  require_right(device.read_all<float>(results, items) == expected);
  return 2 * static_cast<double>(items * adds) / best;
}

double peak_bandwidth(const Device& device, const cl::Program& program) {
  // The buffer is far larger than the caches.
  const std::size_t wanted = std::size_t{device.info().host_memory ? 256U : 2048U} << 20U;
  const std::size_t bytes =
      std::min({wanted, device.info().max_allocation_bytes, device.info().memory_bytes / 4}) / 4096 * 4096;
  cl::Kernel kernel(program, "count_up");
  const cl::Buffer quads = device.allocate_zeroed(bytes);
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < runs; ++run)
    best = std::min(best, seconds_of(device, [&] { device.launch(kernel, {bytes / 16, 1, 256}, quads); }));
  require_right(device.read<cl_uint>(quads, 0) == runs && device.read<cl_uint>(quads, bytes - 4) == runs);
  return 2 * static_cast<double>(bytes) / best;
}

}  // namespace

Peak measure_peak(const Device& device) {
  const cl::Device handle(static_cast<cl_device_id>(device.info().handle));
  const std::size_t chains = device.info().wide_vectors
                                 ? std::max(handle.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>() * 3 / 4, 1U)
                                 : 1;
  const cl::Program program = device.build("peak.cl", Precision::fp32, fmt::format("-D CHAINS={}", chains));
  return {peak_flops(device, program, chains), peak_bandwidth(device, program)};
}

}  // namespace polyglow
