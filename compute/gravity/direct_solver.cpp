#include "compute/gravity/direct_solver.hpp"

#include <algorithm>
#include <bit>

#include "compute/gravity/state.hpp"
#include "kernels/constants.h"

namespace polyglow {
namespace {

constexpr std::size_t max_partials_bytes = std::size_t{256} << 20U;

std::size_t segment_length(std::size_t sources) {
  // Beyond 4096 segments they grow again, so that the partial sums of one group of targets stay small.
  const std::size_t length = std::clamp<std::size_t>(std::bit_floor(sources / 64), SOURCE_TILE, 4096);
  return std::max(length, std::bit_ceil(divide_up(sources, 4096)));
}

std::size_t segment_count(std::size_t sources) {
  return std::max<std::size_t>(divide_up(sources, segment_length(sources)), 1);
}

cl::Kernel build_partials(const Device& device, Precision precision, KernelForm form, std::string defines) {
  // Long unrolling pays on NVIDIA's GPUs, and only slows the compilers of CPUs.
  defines += device.info().inline_ptx && precision == Precision::fp32 ? " -D UNROLL=32" : " -D UNROLL=4";
  return {device.build(form == KernelForm::gpu ? "direct_gpu.cl" : "direct_cpu.cl", precision, defines),
          "direct_partials"};
}

}  // namespace

DirectSolver::DirectSolver(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      group_size_(form == KernelForm::gpu ? GPU_GROUP_SIZE : 1),
      targets_per_item_(form == KernelForm::gpu ? GPU_TARGETS_PER_ITEM : CPU_TARGETS_PER_ITEM),
      accelerations_(build_partials(device, gravity.precision, form, "")),
      with_potential_(build_partials(device, gravity.precision, form, "-D WITH_POTENTIAL")),
      sum_(device.build("direct_sum.cl", gravity.precision), "sum_partials"),
      pacer_("direct", device.info().nominal_rate / 4) {}

std::size_t DirectSolver::scratch_bytes(std::size_t sources, Precision precision) {
  return std::min(sources * segment_count(sources) * row_bytes(Column::force, precision), max_partials_bytes);
}

bool DirectSolver::evaluate(const ForceRequest& request, Interlude& interlude) {
  const std::size_t bytes_per_target =
      segment_count(request.source_count) * row_bytes(Column::force, gravity_.precision);
  return pacer_.run(interlude,
                    {.items = request.target_count,
                     .cost = static_cast<double>(request.source_count),
                     .granule = group_size_ * targets_per_item_,
                     .most = max_partials_bytes / bytes_per_target},
                    [&](std::size_t first, std::size_t count) { enqueue(request, first, count); });
}

void DirectSolver::enqueue(const ForceRequest& request, std::size_t first, std::size_t count) {
  const Precision precision = gravity_.precision;
  const std::size_t segments = segment_count(request.source_count);
  const cl::Buffer& partials =
      partials_.reserve(device_, segments * count * row_bytes(Column::force, precision));
  const double softening_squared = std::max<double>(gravity_.softening * gravity_.softening, SOFTENING_FLOOR);
  device_.launch(request.with_potential ? with_potential_ : accelerations_,
                 {.width = divide_up(count, targets_per_item_), .height = segments, .group = group_size_},
                 request.sources, round_up(request.source_count, SOURCE_TILE),
                 segment_length(request.source_count), request.targets, first, count,
                 Real{softening_squared, precision}, partials);
  device_.launch(sum_, {count}, partials, segments, first, count,
                 Real{gravity_.gravitational_constant, precision}, request.forces);
  device_.queue().flush();
}

}  // namespace polyglow
