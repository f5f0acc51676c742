#include "compute/gravity/direct_solver.hpp"

#include <algorithm>
#include <bit>

#include "compute/gravity/state.hpp"
#include "kernels/constants.h"

namespace polyglow {
namespace {

constexpr std::size_t max_partials_bytes = std::size_t{256} << 20U;
/// Waiting for a briefer launch would leave the device idle for a noticeable part of the step.
constexpr double brief_seconds = 0.004;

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
      rate_(device.info().nominal_rate / 4) {}

bool DirectSolver::evaluate(const ForceRequest& request, Interlude& interlude) {
  const auto sources = static_cast<double>(request.source_count);
  const std::size_t granule = group_size_ * targets_per_item_;
  const std::size_t most = max_partials_bytes / (segment_count(request.source_count) *
                                                 row_bytes(Column::force, gravity_.precision));

  for (std::size_t first = 0; first < request.target_count;) {
    const std::size_t left = request.target_count - first;
    const auto affordable = static_cast<std::size_t>(rate_ * interlude.launch_seconds() / sources);
    const std::size_t launches = divide_up(left, std::clamp(affordable, granule, most));
    const std::size_t count = std::min(round_up(divide_up(left, launches), granule), left);
    const double interactions = static_cast<double>(count) * sources;

    const bool brief = rate_measured_ && launches == 1 && interactions < rate_ * brief_seconds;
    const auto [outcome, seconds] = interlude.launch([&] { enqueue(request, first, count); }, brief);
    if (outcome == Interlude::Outcome::abandoned) return false;
    if (!brief) {
      // A first launch may include compilation, and a disturbed one seems slower than it was.
      const double rate = std::clamp(interactions / seconds, rate_ / 4, rate_ * 4);
      rate_ = outcome == Interlude::Outcome::disturbed ? std::max(rate, rate_) : (rate + rate_) / 2;
      rate_measured_ = true;
    }
    first += count;
  }
  return true;
}

void DirectSolver::enqueue(const ForceRequest& request, std::size_t first, std::size_t count) {
  const Precision precision = gravity_.precision;
  const std::size_t segments = segment_count(request.source_count);
  const std::size_t bytes = segments * count * row_bytes(Column::force, precision);
  if (bytes > partials_bytes_) {
    partials_bytes_ = std::max(bytes, std::min(2 * bytes, max_partials_bytes));
    partials_ = device_.allocate(partials_bytes_);
  }
  const double softening_squared = std::max<double>(gravity_.softening * gravity_.softening, SOFTENING_FLOOR);
  device_.launch(request.with_potential ? with_potential_ : accelerations_,
                 {.width = divide_up(count, targets_per_item_), .height = segments, .group = group_size_},
                 request.sources, round_up(request.source_count, SOURCE_TILE),
                 segment_length(request.source_count), request.targets, first, count,
                 Real{softening_squared, precision}, partials_);
  device_.launch(sum_, {count}, partials_, segments, first, count,
                 Real{gravity_.gravitational_constant, precision}, request.forces);
  device_.queue().flush();
}

}  // namespace polyglow
