#include "compute/gravity/direct/direct_sum.hpp"

#include <algorithm>
#include <bit>

#include "compute/domain/partition.hpp"
#include "compute/particles/host_state.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

constexpr std::size_t max_partials_bytes = std::size_t{256} << 20U;
/// One launch of the search for neighbours has at most this many work-groups, which fill the largest GPU.
constexpr std::size_t most_groups_a_search = 2048;

std::size_t segment_length(std::size_t sources) {
  // Beyond 4096 segments they grow again, so that the partial sums of one group of targets stay small.
  const std::size_t length = std::clamp<std::size_t>(std::bit_floor(sources / 64), SOURCE_TILE, 4096);
  return std::max(length, std::bit_ceil(divide_up(sources, 4096)));
}

std::size_t segment_count(std::size_t sources) {
  return std::max<std::size_t>(divide_up(sources, segment_length(sources)), 1);
}

/// How many targets a work-item takes in the kernels that use kernels/common/per_lane.h.
std::size_t lanes_of(KernelForm form) {
  return form == KernelForm::cpu ? 16 : 1;
}

const char* vectors_define(KernelForm form) {
  return form == KernelForm::cpu ? " -D VECTORS" : "";
}

}  // namespace

DirectSum::DirectSum(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      form_(form),
      group_size_(form == KernelForm::gpu ? GPU_GROUP_SIZE : 1),
      targets_per_item_(form == KernelForm::gpu ? GPU_TARGETS_PER_ITEM : CPU_TARGETS_PER_ITEM),
      pacer_("direct", device.info().nominal_rate / (gravity.jerks ? 16 : 4)),
      neighbours_pacer_("neighbours", device.info().nominal_rate / 8) {
  if (gravity_.jerks) targets_per_item_ = lanes_of(form);
  if (!gravity.self_gravity) return;
  partials_kernel(true);
  if (gravity.stepping <= Stepping::blocks) partials_kernel(false);
  sum_ = {device.build("direct_sum.cl", gravity.precision), "sum_partials"};
}

cl::Kernel& DirectSum::partials_kernel(bool with_potential) {
  cl::Kernel& kernel = with_potential || gravity_.jerks ? with_potential_ : accelerations_;
  if (kernel() != nullptr) return kernel;
  const Precision precision = gravity_.precision;
  if (gravity_.jerks) {
    const std::string defines = gravity_.pair_defines() + " -D JERKS" + vectors_define(form_);
    return kernel = {device_.build("direct_jerks.cl", precision, defines), "jerk_partials"};
  }
  std::string defines = gravity_.pair_defines() + (with_potential ? " -D WITH_POTENTIAL" : "");
  // Long unrolling pays on NVIDIA's GPUs, and only slows the compilers of CPUs.
  const bool long_loop = device_.info().inline_ptx && precision == Precision::fp32 && !gravity_.spline();
  defines += long_loop ? (gravity_.extended ? " -D UNROLL=16" : " -D UNROLL=32") : " -D UNROLL=4";
  return kernel = {
             device_.build(form_ == KernelForm::gpu ? "direct_gpu.cl" : "direct_cpu.cl", precision, defines),
             "direct_partials"};
}

std::size_t DirectSum::scratch_bytes(std::size_t sources, Precision precision) {
  return std::min(sources * segment_count(sources) * row_bytes(Column::force, precision), max_partials_bytes);
}

LaunchPacer::Work DirectSum::work_of(const Request& request, std::size_t targets) const {
  const std::size_t bytes_per_target =
      segment_count(request.source_count) * row_bytes(Column::force, gravity_.precision);
  return {.items = targets,
          .cost = static_cast<double>(request.source_count),
          .granule = group_size_ * targets_per_item_,
          .most = max_partials_bytes / bytes_per_target};
}

bool DirectSum::evaluate(const Request& request, LaunchScheduler& scheduler) {
  return sum_from(0, request, scheduler);
}

bool DirectSum::evaluate(const Request& request, LaunchScheduler& scheduler, Share local,
                         const std::function<void()>& fetch_rest) {
  if (form_ == KernelForm::cpu) {
    // A CPU's kernels would take the cores that make the transfer, and keep the other workers waiting for it.
    fetch_rest();
    return evaluate(request, scheduler);
  }
  const std::size_t length = segment_length(request.source_count);
  const std::size_t segments = segment_count(request.source_count);
  Share ready{divide_up(local.first, length)};
  ready.count = std::max(local.end() == request.source_count ? segments : local.end() / length, ready.first) -
                ready.first;
  const LaunchPacer::Work work = work_of(request, request.target_count);
  const Share head{0, std::min(pacer_.affordable(scheduler, work) / work.granule * work.granule, work.items)};
  const auto launch = [&](std::size_t count, const std::function<void()>& enqueue) {
    return launch_whole(scheduler, device_, "direct", static_cast<double>(head.count * count * length),
                        enqueue);
  };

  const bool going = launch(ready.count, [&] {
    enqueue_partials(request, head, ready.count, {0, ready.first});
  });
  scheduler.progress_transfer();
  fetch_rest();
  return going &&
         launch(segments - ready.count,
                [&] {
                  enqueue_partials(request, head, segments - ready.count, ready);
                  enqueue_sum(request, head);
                }) &&
         sum_from(head.count, request, scheduler);
}

bool DirectSum::find_neighbours(const Request& request, LaunchScheduler& scheduler) {
  if (find_neighbours_() == nullptr)
    find_neighbours_ = {device_.build("direct_neighbours.cl", Precision::fp32, vectors_define(form_)),
                        "find_neighbours"};
  // Launches are shortened by taking fewer sources. On a GPU, fewer targets would take just as long.
  const std::size_t blocks =
      divide_up(request.target_count, group_size_ * lanes_of(form_) * most_groups_a_search);
  if (blocks == 0) return true;
  for (const Share block : split(request.target_count, std::vector<double>(blocks, 1))) {
    const cl::Buffer& squares = partials_.reserve(device_, block.count * sizeof(Quad));
    const LaunchPacer::Work work{
        .items = request.source_count, .cost = static_cast<double>(block.count), .granule = 32};
    const auto enqueue = [&](std::size_t first_source, std::size_t sources) {
      device_.launch(find_neighbours_,
                     {.width = divide_up(block.count, lanes_of(form_)), .group = group_size_},
                     request.sources, first_source, first_source + sources, request.targets, block.first,
                     block.count, squares, request.forces);
    };
    if (!neighbours_pacer_.run(scheduler, work, enqueue)) return false;
  }
  return true;
}

bool DirectSum::sum_from(std::size_t first_target, const Request& request, LaunchScheduler& scheduler) {
  return pacer_.run(scheduler, work_of(request, request.target_count - first_target),
                    [&](std::size_t first, std::size_t count) {
                      const Share targets{first_target + first, count};
                      enqueue_partials(request, targets, segment_count(request.source_count), {});
                      enqueue_sum(request, targets);
                    });
}

void DirectSum::enqueue_partials(const Request& request, Share targets, std::size_t segments, Share gap) {
  const Precision precision = gravity_.precision;
  const std::size_t bytes =
      segment_count(request.source_count) * targets.count * row_bytes(Column::force, precision);
  const cl::Buffer& partials = partials_.reserve(device_, bytes);
  const bool tiled = form_ == KernelForm::gpu && !gravity_.jerks;
  const auto or_unread = [&](const cl::Buffer& column) {
    return column() != nullptr ? column : request.sources;
  };
  const auto launch = [&](const auto&... arguments) {
    device_.launch(
        partials_kernel(request.with_potential),
        {.width = divide_up(targets.count, targets_per_item_), .height = segments, .group = group_size_},
        request.sources, round_up(request.source_count, tiled ? SOURCE_TILE : 1),
        segment_length(request.source_count),
        cl_uint2{{static_cast<cl_uint>(gap.first), static_cast<cl_uint>(gap.count)}}, request.targets,
        targets.first, targets.count, Real{gravity_.softening_squared(), precision},
        or_unread(request.details.motions), or_unread(request.details.position_residues), partials,
        arguments...);
  };
  if (gravity_.jerks) {
    launch(or_unread(request.details.velocity_residues), partial_jerks_.reserve(device_, bytes));
  } else {
    launch();
  }
}

void DirectSum::enqueue_sum(const Request& request, Share targets) {
  const auto launch = [&](const GrowingBuffer& partials, const cl::Buffer& sums) {
    device_.launch(sum_, {targets.count}, partials.get(), segment_count(request.source_count), targets.first,
                   targets.count, Real{gravity_.gravitational_constant, gravity_.precision},
                   static_cast<cl_uint>(request.rows != nullptr),
                   request.rows != nullptr ? *request.rows : request.targets, sums);
  };
  launch(partials_, request.forces);
  if (gravity_.jerks) launch(partial_jerks_, *request.jerks);
  device_.flush();
}

}  // namespace polyglow
