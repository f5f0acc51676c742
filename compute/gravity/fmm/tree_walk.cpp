#include "compute/gravity/fmm/tree_walk.hpp"

#include <fmt/format.h>

namespace polyglow {

namespace {

/// Left alone, NVIDIA's compiler takes so many registers that too few groups run at once.
std::string register_limit(const Device& device, int registers) {
  return device.info().inline_ptx ? fmt::format(" -cl-nv-maxrregcount={}", registers) : "";
}

cl::Program build_walk(const Device& device, const TreeFormat& format, KernelForm form, bool near_lists) {
  if (form == KernelForm::cpu) return format.build(device, "walk_cpu.cl");
  // Bands and the highest order need every register that there is.
  const bool small = format.bands() == 0 && format.order() < 6;
  return format.build(device, "walk_gpu.cl",
                      (near_lists ? " -D NEAR_LISTS" : "") + register_limit(device, small ? 168 : 255));
}

}  // namespace

TreeWalk::TreeWalk(const Device& device, const TreeFormat& format, KernelForm form)
    : device_(device),
      group_size_(form == KernelForm::gpu ? LEAF_SIZE : 1),
      near_lists_(form == KernelForm::gpu && !format.plain()),
      walk_(build_walk(device, format, form, near_lists_)),
      walk_cells_(walk_, "walk_cells"),
      walk_leaves_(walk_, "walk_leaves"),
      chunks_used_(device.allocate(sizeof(cl_uint))),
      sorting_(device.build("interior.cl", Precision::fp32)),
      inspect_lists_(sorting_, "inspect_lists"),
      mark_inland_cells_(sorting_, "mark_inland_cells"),
      order_cells_(sorting_, "order_cells"),
      prefix_sum_(device) {
  if (near_lists_) {
    const std::string limit = register_limit(device, format.order() < 6 ? 128 : 168);
    sum_near_ = {format.build(device, "near_gpu.cl", " -D NEAR_LISTS" + limit), "sum_near"};
  }
  // A cell costs very roughly as much as this many interactions.
  const double cells_per_second = device.info().nominal_rate / 200'000;
  pacers_.emplace_back("leaves", cells_per_second);
  pacers_.resize(TIERS, {"cells", cells_per_second});
}

bool TreeWalk::walk_all(const Job& job) {
  do {
    if (!walk_cells(job) || !walk_tier(job, 0, job.tree.cells(), job.tree.cells_of(0))) return false;
  } while (near_lists_ && !lists_fit());
  return true;
}

bool TreeWalk::walk_interior(const Job& job) {
  const double cost = 300 * static_cast<double>(job.tree.own_nodes());
  return walk_cells(job) &&
         launch_whole(job.scheduler, device_, "inland", cost, [&] { find_inland(job.tree); }) &&
         walk_tier(job, 0, ordered_.get(), inland_leaves_);
}

bool TreeWalk::walk_boundary(const Job& job) {
  static_assert(EARLY_TIER == 2);
  return walk_tier(job, 1, ordered_.get(), coastal_cells_) &&
         walk_tier(job, 0, ordered_.get(), coastal_leaves_) && (lists_fit() || walk_all(job));
}

bool TreeWalk::walk_cells(const Job& job) {
  const Tree& tree = job.tree;
  const std::size_t listed_leaves = near_lists_ ? tree.cells_of(0).count : 0;
  chunk_capacity_ = std::max(chunk_capacity_, 4 * (tree.slot_count() + listed_leaves));
  near_heads_.reserve(device_, listed_leaves * sizeof(cl_uint2));
  locals_.reserve(device_, tree.slot_count() * tree.moment_quads() * sizeof(Quad));
  heads_.reserve(device_, tree.slot_count() * sizeof(cl_uint2));
  do {
    entries_.reserve(device_, chunk_capacity_ * LIST_CHUNK * sizeof(cl_uint));
    links_.reserve(device_, chunk_capacity_ * sizeof(cl_uint));
    device_.fill(chunks_used_, cl_uint{0}, 0, sizeof(cl_uint));
    for (std::size_t tier = TIERS - 1; tier > 0; --tier) {
      if (!walk_tier(job, tier, tree.cells(), tree.cells_of(tier))) return false;
    }
  } while (!lists_fit());
  return true;
}

/// If not, lists were cut short and the walk is void. The next one has more room.
bool TreeWalk::lists_fit() {
  const std::size_t used = device_.read<cl_uint>(chunks_used_, 0);
  if (used <= chunk_capacity_) return true;
  // The count may be too low as well.
  chunk_capacity_ = std::min(used, 2 * chunk_capacity_) * 5 / 4;
  return false;
}

bool TreeWalk::walk_tier(const Job& job, std::size_t tier, const cl::Buffer& list, Share run) {
  const Tree& tree = job.tree;
  return pacers_[tier].run(
      job.scheduler, {.items = run.count, .granule = 256}, [&](std::size_t first, std::size_t count) {
        const auto launch = [&](cl::Kernel& kernel, const auto&... arguments) {
          device_.launch(kernel, {.width = count * group_size_, .group = group_size_}, tree.nodes(),
                         tree.moments(), locals_.get(), heads_.get(), entries_.get(), links_.get(),
                         job.opening.softening_squared, tree.bands(), job.opening.tolerance,
                         job.opening.safe_errors, static_cast<cl_uint>(job.opening.partial), list,
                         run.first + first, arguments...);
        };
        if (tier == 0 && near_lists_) {
          for (cl::Kernel* kernel : {&walk_leaves_, &sum_near_})
            launch(*kernel, tree.particles(), job.gravitational_constant, job.forces, chunks_used_,
                   chunk_capacity_, near_heads_.get());
        } else if (tier == 0) {
          launch(walk_leaves_, tree.particles(), job.gravitational_constant, job.forces);
        } else {
          launch(walk_cells_, chunks_used_, chunk_capacity_);
        }
        device_.flush();
      });
}

void TreeWalk::find_inland(const Tree& tree) {
  const std::size_t leaves = tree.cells_of(0).count;
  const std::size_t count = tree.cells_of(1).end();
  const cl::Buffer& findings = findings_.reserve(device_, tree.slot_count() * sizeof(cl_uint));
  const cl::Buffer& marks = marks_.reserve(device_, PrefixSum::bytes(count));
  const cl::Buffer& ordered = ordered_.reserve(device_, count * sizeof(cl_uint));
  inland_leaves_ = coastal_leaves_ = coastal_cells_ = {};
  if (count == 0) return;
  device_.launch(inspect_lists_, {tree.slot_count()}, heads_.get(), entries_.get(), links_.get(),
                 tree.slot_count(), tree.own_nodes(), tree.absent().s[0], findings);
  device_.launch(mark_inland_cells_, {count}, tree.nodes(), tree.cells(), count, findings, marks);
  prefix_sum_.enqueue(marks, count);
  device_.launch(order_cells_, {count}, tree.cells(), count, marks, ordered);

  inland_leaves_.count = device_.read<cl_uint>(marks, (leaves - 1) * sizeof(cl_uint));
  coastal_leaves_ = {device_.read<cl_uint>(marks, (count - 1) * sizeof(cl_uint)),
                     leaves - inland_leaves_.count};
  coastal_cells_ = {coastal_leaves_.end(), count - coastal_leaves_.end()};
}

}  // namespace polyglow
