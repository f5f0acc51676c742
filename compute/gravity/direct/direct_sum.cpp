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
/// When only the device knows the number of targets, at most this many work-groups share them.
constexpr std::size_t gpu_groups_for_a_list = 4096;
constexpr std::size_t cpu_groups_for_a_list = 256;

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

DirectSum::Details DirectSum::Details::or_else(const cl::Buffer& stand_in) const {
  const auto given = [&](const cl::Buffer& column) { return column() != nullptr ? column : stand_in; };
  return {given(motions), given(position_residues), given(velocity_residues)};
}

DirectSum::DirectSum(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      form_(form),
      group_size_(form == KernelForm::gpu ? GPU_GROUP_SIZE : 1),
      targets_per_item_(form == KernelForm::gpu ? GPU_TARGETS_PER_ITEM : CPU_TARGETS_PER_ITEM),
      pacer_("direct", device.info().nominal_rate / (gravity.jerks ? 16 : 4)),
      neighbours_pacer_("neighbours", device.info().nominal_rate / 8) {
  if (!gravity.self_gravity) return;
  if (gravity.jerks || gravity.stepping == Stepping::blocks) listed_kernel();
  if (!gravity.jerks) partials_kernel(true);
  if (!gravity.jerks && gravity.stepping <= Stepping::blocks) partials_kernel(false);
  sum_ = {device.build("direct_sum.cl", gravity.precision), "sum_partials"};
}

cl::Kernel& DirectSum::partials_kernel(bool with_potential) {
  cl::Kernel& kernel = with_potential ? with_potential_ : accelerations_;
  if (kernel() != nullptr) return kernel;
  const Precision precision = gravity_.precision;
  std::string defines = gravity_.pair_defines() + (with_potential ? " -D WITH_POTENTIAL" : "");
  // Long unrolling pays on NVIDIA's GPUs, and only slows the compilers of CPUs.
  const bool long_loop = device_.info().inline_ptx && precision == Precision::fp32 && !gravity_.spline();
  defines += long_loop ? (gravity_.extended ? " -D UNROLL=16" : " -D UNROLL=32") : " -D UNROLL=4";
  return kernel = {
             device_.build(form_ == KernelForm::gpu ? "direct_gpu.cl" : "direct_cpu.cl", precision, defines),
             "direct_partials"};
}

cl::Kernel& DirectSum::listed_kernel() {
  if (listed_() != nullptr) return listed_;
  const std::string defines =
      gravity_.pair_defines() + (gravity_.jerks ? " -D JERKS" : "") + vectors_define(form_);
  return listed_ = {device_.build("direct_listed.cl", gravity_.precision, defines), "listed_partials"};
}

std::size_t DirectSum::most_few() const {
  return form_ == KernelForm::gpu ? 1024 : 32;
}

std::size_t DirectSum::most_listed(std::size_t sources) const {
  const double brief = device_.info().nominal_rate * brief_launch_seconds / 16 / static_cast<double>(sources);
  const std::size_t most = std::min(gravity_.jerks ? 4096 : most_few(), work_of(sources, 0).most);
  return std::min(most, static_cast<std::size_t>(brief));
}

void DirectSum::enqueue_listed(Request request, const DueList& due) {
  request.rows = due.rows;
  request.few = true;
  enqueue_partials(request, {0, due.most}, segment_count(request.source_count), {}, &due.length);
  enqueue_sum(request, {0, due.most}, &due.length);
}

std::size_t DirectSum::scratch_bytes(std::size_t sources, Precision precision) {
  return std::min(sources * segment_count(sources) * row_bytes(Column::force, precision), max_partials_bytes);
}

LaunchPacer::Work DirectSum::work_of(std::size_t sources, std::size_t targets) const {
  const std::size_t bytes_per_target = segment_count(sources) * row_bytes(Column::force, gravity_.precision);
  return {.items = targets,
          .cost = static_cast<double>(sources),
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
  const LaunchPacer::Work work = work_of(request.source_count, request.target_count);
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
                  device_.flush();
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
  return pacer_.run(scheduler, work_of(request.source_count, request.target_count - first_target),
                    [&](std::size_t first, std::size_t count) {
                      const Share targets{first_target + first, count};
                      enqueue_partials(request, targets, segment_count(request.source_count), {});
                      enqueue_sum(request, targets);
                      device_.flush();
                    });
}

void DirectSum::enqueue_partials(const Request& request, Share targets, std::size_t segments, Share gap,
                                 const cl::Buffer* length) {
  const Precision precision = gravity_.precision;
  const std::size_t bytes =
      segment_count(request.source_count) * targets.count * row_bytes(Column::force, precision);
  const cl::Buffer& partials = partials_.reserve(device_, bytes);
  const Details details = request.details.or_else(request.sources);
  const auto launch = [&](cl::Kernel& kernel, Grid grid, std::size_t sources, const auto&... arguments) {
    device_.launch(kernel, grid, request.sources, sources, segment_length(request.source_count),
                   cl_uint2{{static_cast<cl_uint>(gap.first), static_cast<cl_uint>(gap.count)}},
                   request.targets, targets.first, targets.count,
                   Real{gravity_.softening_squared(), precision}, details.motions, details.position_residues,
                   partials, arguments...);
  };
  const bool gpu = form_ == KernelForm::gpu;
  if (!uses_listed_kernel(request)) {
    return launch(
        partials_kernel(request.with_potential),
        {.width = divide_up(targets.count, targets_per_item_), .height = segments, .group = group_size_},
        round_up(request.source_count, gpu ? SOURCE_TILE : 1));
  }
  const bool listed = length != nullptr;
  std::size_t groups =
      segments * divide_up(targets.count, gpu ? std::size_t{LISTED_TARGETS_PER_GROUP} : lanes_of(form_));
  if (listed) groups = std::min(groups, gpu ? gpu_groups_for_a_list : cpu_groups_for_a_list);
  const std::size_t group = gpu ? LISTED_GROUP_SIZE : 1;
  launch(listed_kernel(), {.width = groups * group, .group = group}, request.source_count,
         details.velocity_residues, partial_jerks_.reserve(device_, gravity_.jerks ? bytes : 0),
         Real{gravity_.softening, precision}, segments, static_cast<cl_uint>(listed),
         listed ? request.rows : request.targets, listed ? *length : request.targets);
}

void DirectSum::enqueue_sum(const Request& request, Share targets, const cl::Buffer* length) {
  const bool scattered = request.rows() != nullptr;
  const bool listed = length != nullptr;
  device_.launch(sum_, {.width = targets.count, .height = gravity_.jerks ? 2U : 1U}, partials_.get(),
                 (gravity_.jerks ? partial_jerks_ : partials_).get(), segment_count(request.source_count),
                 targets.first, targets.count, Real{gravity_.gravitational_constant, gravity_.precision},
                 static_cast<cl_uint>(scattered), scattered ? request.rows : request.targets,
                 static_cast<cl_uint>(listed), listed ? *length : request.targets, request.forces,
                 gravity_.jerks ? request.jerks : request.forces);
}

}  // namespace polyglow
