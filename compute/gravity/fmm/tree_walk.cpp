#include "compute/gravity/fmm/tree_walk.hpp"

#include <fmt/format.h>
#include <cstddef>

namespace polyglow {

namespace {

static_assert(EARLY_LEVEL == 2, "only the cells of level 1, and the leaves, may need the late part");

/// A periodic box has long lists of P2P sources. So one launch lists those of at most this many leaves, and
/// the next uses the same memory.
constexpr std::size_t most_listed_leaves = 65536;

/// Leaves with no particle that is due have no lists, so a substep's launches may take more. Each launch ends
/// with its slowest leaf, and few leaves would leave the device idle meanwhile.
std::size_t leaves_in_launch(const Opening& opening) {
  if (!opening.periodic) return SIZE_MAX;
  return static_cast<std::size_t>(most_listed_leaves / std::clamp(1.5 * opening.due_share, 1e-3, 1.0));
}

/// Left alone, NVIDIA's compiler takes so many registers that too few groups run at once.
std::string register_limit(const Device& device, int registers) {
  return device.info().inline_ptx ? fmt::format(" -cl-nv-maxrregcount={}", registers) : "";
}

cl::Program build_walk(const Device& device, const TreeFormat& format, KernelForm form, bool p2p_lists) {
  if (form == KernelForm::cpu) return format.build(device, "walk_cpu.cl");
  // Bands and the highest order need every register that there is.
  const bool small = format.bands() == 0 && format.order() < 6;
  return format.build(device, "walk_gpu.cl",
                      (p2p_lists ? " -D P2P_LISTS" : "") + register_limit(device, small ? 168 : 255));
}

}  // namespace

TreeWalk::TreeWalk(const Device& device, const TreeFormat& format, KernelForm form)
    : device_(device),
      group_size_(form == KernelForm::gpu ? LEAF_SIZE : 1),
      p2p_lists_(form == KernelForm::gpu && !format.plain()),
      walk_(build_walk(device, format, form, p2p_lists_)),
      walk_cells_(walk_, "walk_cells"),
      walk_leaves_(walk_, "walk_leaves"),
      counters_(device.allocate(sizeof(Counts))),
      readback_(device),
      interior_(device.build("interior.cl", Precision::fp32)),
      inspect_lists_(interior_, "inspect_lists"),
      mark_interior_cells_(interior_, "mark_interior_cells"),
      order_cells_(interior_, "order_cells"),
      free_leaves_chunks_(interior_, "free_leaves_chunks"),
      prefix_sum_(device) {
  if (p2p_lists_) {
    // Harmonic expansions are small, and a box seldom needs M2P.
    const std::string limit = register_limit(device, format.harmonic() ? 96 : format.order() < 6 ? 128 : 168);
    sum_p2p_lists_ = {format.build(device, "p2p_gpu.cl", " -D P2P_LISTS" + limit), "sum_p2p_lists"};
  }
  // A cell costs very roughly as much as this many interactions.
  const double cells_per_second = device.info().nominal_rate / 200'000;
  pacers_.emplace_back("leaves", cells_per_second);
  pacers_.resize(TREE_LEVELS, {"cells", cells_per_second});
}

bool TreeWalk::walk_all(const Job& job) {
  return walk_early(job) && walk_rest(job);
}

bool TreeWalk::walk_some(const Job& job, const cl::Buffer& leaves, Share run) {
  return walk_early(job) && walk_late(job, leaves, run);
}

bool TreeWalk::walk_every_leaf(const Job& job) {
  return walk_leaves(job, job.tree.cells(), job.tree.cells_of(0)) && (lists_fit() || walk_all(job));
}

bool TreeWalk::walk_rest(const Job& job) {
  return walk_late(job, job.tree.cells(), job.tree.cells_of(0));
}

bool TreeWalk::walk_late(const Job& job, const cl::Buffer& leaves, Share run) {
  const Tree& tree = job.tree;
  while (walk_level(job, 1, tree.cells(), tree.cells_of(1)) && walk_leaves(job, leaves, run)) {
    if (lists_fit()) return true;
    if (!walk_early(job)) break;
  }
  return false;
}

bool TreeWalk::walk_interior(const Job& job) {
  const double cost = 300 * static_cast<double>(job.tree.own_nodes());
  while (true) {
    if (!walk_level(job, 1, job.tree.cells(), job.tree.cells_of(1)) ||
        !launch_whole(job.scheduler, device_, "interior", cost, [&] { find_interior(job.tree); }))
      return false;
    readback_.start(counters_);
    job.scheduler.progress_transfer();
    if (lists_fit()) break;
    if (!walk_early(job)) return false;
  }

  const std::size_t leaves = job.tree.cells_of(0).count;
  const std::size_t count = job.tree.cells_of(1).end();
  const Share interior_leaves{0, counts_.interior_leaves};
  boundary_leaves_ = {counts_.interior, leaves - interior_leaves.count};
  boundary_cells_ = {boundary_leaves_.end(), count - boundary_leaves_.end()};
  return walk_level(job, 0, ordered_.get(), interior_leaves);
}

bool TreeWalk::walk_boundary(const Job& job) {
  return walk_level(job, 1, ordered_.get(), boundary_cells_) &&
         walk_leaves(job, ordered_.get(), boundary_leaves_) && (lists_fit() || walk_all(job));
}

bool TreeWalk::walk_early(const Job& job) {
  const Tree& tree = job.tree;
  const std::size_t leaves = p2p_lists_ ? tree.cells_of(0).count : 0;
  const std::size_t listed_leaves = job.opening.periodic ? std::min(leaves, most_listed_leaves) : leaves;
  chunk_capacity_ = std::max(chunk_capacity_, 4 * (tree.slot_count() + listed_leaves));
  p2p_heads_.reserve(device_, leaves * sizeof(cl_uint2));
  locals_.reserve(device_, tree.slot_count() * tree.moment_quads() * sizeof(Quad));
  heads_.reserve(device_, tree.slot_count() * sizeof(cl_uint2));
  entries_.reserve(device_, chunk_capacity_ * LIST_CHUNK * sizeof(cl_uint));
  links_.reserve(device_, chunk_capacity_ * sizeof(cl_uint));
  device_.fill(counters_, cl_uint{0}, 0, sizeof counts_);
  for (std::size_t level = TREE_LEVELS - 1; level >= EARLY_LEVEL; --level) {
    if (!walk_level(job, level, tree.cells(), tree.cells_of(level))) return false;
  }
  return true;
}

/// Walks the last leaves, and reads the counts as soon as they are final. If the last walk's lists left room
/// to spare, it does not wait to learn that these fitted. Otherwise it skips the leaves if they did not.
bool TreeWalk::walk_leaves(const Job& job, const cl::Buffer& list, Share run) {
  const bool roomy = !overflowed_ && counts_.most_chunks() <= chunk_capacity_ - chunk_capacity_ / 16;
  if (!p2p_lists_ || !roomy) readback_.start(counters_);
  if (!roomy && readback_.value().most_chunks() > chunk_capacity_) return true;
  if (!walk_level(job, 0, list, run)) return false;
  if (p2p_lists_) readback_.start(counters_);
  return true;
}

/// Waits for the counts, and returns whether the interaction lists fitted in their pool. If not, they were
/// cut short and the walk must be repeated, for which this enlarges the pool.
bool TreeWalk::lists_fit() {
  counts_ = readback_.value();
  const std::size_t used = counts_.most_chunks();
  overflowed_ = used > chunk_capacity_;
  if (!overflowed_) return true;
  // The count may itself be too low, since shortened lists make shorter lists below them.
  chunk_capacity_ = std::min(used, 2 * chunk_capacity_) * 5 / 4;
  return false;
}

bool TreeWalk::walk_level(const Job& job, std::size_t level, const cl::Buffer& list, Share run) {
  const Tree& tree = job.tree;
  return pacers_[level].run(
      job.scheduler,
      {.items = run.count,
       .granule = 256,
       .most = level == 0 && p2p_lists_ ? leaves_in_launch(job.opening) : SIZE_MAX},
      [&](std::size_t first, std::size_t count) {
        const auto launch = [&](cl::Kernel& kernel, const auto&... arguments) {
          device_.launch(kernel, {.width = count * group_size_, .group = group_size_}, tree.nodes(),
                         tree.moments(), locals_.get(), heads_.get(), entries_.get(), links_.get(),
                         job.opening.softening_squared, tree.bands(), job.opening.tolerance,
                         job.opening.error_limits, job.opening.mean_density,
                         static_cast<cl_uint>(job.opening.partial), list, run.first + first, arguments...);
        };
        if (level == 0 && p2p_lists_) {
          const bool reused = job.opening.periodic;
          if (reused) device_.copy(counters_, counters_, sizeof(cl_uint), 0, offsetof(Counts, cells_chunks));
          for (cl::Kernel* kernel : {&walk_leaves_, &sum_p2p_lists_})
            launch(*kernel, tree.particles(), job.gravitational_constant, job.forces, counters_,
                   chunk_capacity_, p2p_heads_.get());
          if (reused) device_.launch(free_leaves_chunks_, {1}, counters_);
        } else if (level == 0) {
          launch(walk_leaves_, tree.particles(), job.gravitational_constant, job.forces);
        } else {
          launch(walk_cells_, counters_, chunk_capacity_);
        }
        device_.flush();
      });
}

void TreeWalk::find_interior(const Tree& tree) {
  const std::size_t leaves = tree.cells_of(0).count;
  const std::size_t count = tree.cells_of(1).end();
  const cl::Buffer& list_flags = list_flags_.reserve(device_, tree.slot_count() * sizeof(cl_uint));
  const cl::Buffer& marks = marks_.reserve(device_, PrefixSum::bytes(count));
  const cl::Buffer& ordered = ordered_.reserve(device_, count * sizeof(cl_uint));
  if (count == 0) return;
  device_.launch(inspect_lists_, {tree.slot_count()}, heads_.get(), entries_.get(), links_.get(),
                 tree.slot_count(), tree.own_nodes(), tree.absent().s[0], list_flags);
  device_.launch(mark_interior_cells_, {count}, tree.nodes(), tree.cells(), count, list_flags, marks);
  prefix_sum_.enqueue(marks, count);
  device_.launch(order_cells_, {count}, tree.cells(), leaves, count, marks, ordered, counters_);
}

}  // namespace polyglow
