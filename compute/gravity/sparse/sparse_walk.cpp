#include "compute/gravity/sparse/sparse_walk.hpp"

#include <bit>
#include <cmath>

namespace polyglow {
namespace {

/// A walk takes no more targets than this, which bounds the messages between workers.
constexpr std::size_t most_targets = 131072;
/// A target's three sums are padded to this many quads.
constexpr std::size_t sum_quads = 2;
constexpr std::size_t target_bytes = TARGET_QUADS * sizeof(Quad);

/// The relative error that one group may cause. A finer accuracy needs more groups, whose errors add up.
double group_tolerance(double accuracy) {
  return 0.025 * accuracy * std::pow(accuracy / 1e-3, 0.25);
}

/// The large groups are divided into slices until the work-groups fill the largest GPU several times.
std::size_t slices_for(std::size_t targets, std::size_t particles) {
  const std::size_t blocks = particles / (std::size_t{GROUP_FAN} * GROUP_FAN * GROUP_FAN);
  return std::clamp<std::size_t>(65536 / targets, 1, std::clamp<std::size_t>(blocks, 16, 128));
}

}  // namespace

SparseWalk::SparseWalk(const Device& device, const Gravity& gravity, const TreeFormat& format, Tree& tree,
                       KernelForm form)
    : device_(device),
      tree_(tree),
      accuracy_(gravity.accuracy),
      images_(static_cast<double>(gravity.images())),
      gravitational_constant_(static_cast<float>(gravity.gravitational_constant)),
      vectors_(form == KernelForm::cpu),
      program_(format.build_for_particles(device, "groups.cl", gravity.pair_defines())),
      groups_(device, program_, tree),
      walk_groups_(format.build_for_particles(device, "sparse_walk.cl",
                                              gravity.pair_defines() + (vectors_ ? " -D VECTORS" : "")),
                   "walk_groups"),
      store_forces_(program_, "store_forces"),
      pacer_("substep", device.info().nominal_rate / 8),
      openings_(device.allocate(sizeof(cl_ulong))),
      own_openings_(device) {}

bool SparseWalk::suits(const Evaluation& evaluation) {
  // A run that resumes at this step knows nothing of earlier walks, and must choose the same.
  if (evaluation.first_substep) last_targets_ = 0;
  if (!evaluation.due || evaluation.first_substep || evaluation.all_due > most_targets) return false;
  // Costs are counted in opened groups. Until a walk has shown how many a target needs, they are guessed.
  const auto count = static_cast<double>(tree_.sorted_range().whole_count);
  const double openings = last_targets_ > 0 ? static_cast<double>(own_openings_.value() + others_openings_) /
                                                  static_cast<double>(last_targets_)
                                            : std::min(2000.0, count / double{GROUP_FAN});
  const double tree = 15 * count * std::pow(1e-3 / accuracy_, 0.25);
  // The recent steps are about twice those that end now. Counting them all also renews the order before the
  // particles have mixed.
  return static_cast<double>(evaluation.recent_steps) / 2 * (openings + images_ * count / 16384) < tree;
}

bool SparseWalk::evaluate(const Shard& state, std::size_t due, DeviceExchange& exchange,
                          LaunchScheduler& scheduler) {
  const cl::Buffer& rows = rows_.reserve(device_, due * sizeof(cl_uint));
  const cl::Buffer& targets = own_targets_.reserve(device_, due * target_bytes);
  groups_.place_rows(state, rows, targets);
  const auto store_forces = [&](const cl::Buffer& sums, std::size_t first, std::size_t slices,
                                const cl::Buffer& received) {
    device_.launch(store_forces_, {due}, sums, first, slices, due, received, exchange.members() - 1, targets,
                   rows, due, gravitational_constant_, state.next_forces());
  };
  if (exchange.alone()) {
    const std::size_t slices = vectors_ ? 1 : slices_for(due, state.count());
    const cl::Buffer& sums = sums_.reserve(device_, slices * due * sum_quads * sizeof(Quad));
    if (!walk(targets, due, slices, sums, scheduler)) return false;
    store_forces(sums, 0, slices, sums);
    return true;
  }

  const std::optional<std::vector<Share>> shares = exchange_targets(due, exchange);
  if (!shares) return false;
  const cl::Buffer& sums = exchange.outbox(shares->back().end() * sum_quads);
  const bool active = walk(all_targets_.get(), shares->back().end(), 1, sums, scheduler);
  const auto note = std::bit_cast<Quad>(std::array<cl_ulong, 2>{active ? own_openings_.value() : 0});
  std::vector<Message> messages;
  for (const Share share : *shares)
    messages.push_back({{&note, 1}, {share.first * sum_quads, share.count * sum_quads}});
  exchange.send(active, messages, sums);
  if (!exchange.await_notes()) return false;
  for (std::size_t member = 0; member < exchange.members(); ++member) {
    if (member != exchange.self())
      others_openings_ += std::bit_cast<std::array<cl_ulong, 2>>(exchange.note(member)[0])[0];
  }
  store_forces(sums, (*shares)[exchange.self()].first, 1, exchange.receive());
  return true;
}

/// Collective. Gives the groups the heads that they lack, and lists all members' targets. Returns where each
/// member's are in that list.
std::optional<std::vector<Share>> SparseWalk::exchange_targets(std::size_t due, DeviceExchange& exchange) {
  const Share head = groups_.head();
  const std::size_t quads = due * TARGET_QUADS + head.count;
  const cl::Buffer& outbox = exchange.outbox(quads);
  device_.copy(own_targets_.get(), outbox, due * target_bytes);
  device_.copy(groups_.particles(), outbox, head.count * sizeof(Quad), head.first * sizeof(Quad),
               due * target_bytes);
  const Quad note{static_cast<cl_uint>(due), static_cast<cl_uint>(head.count)};
  exchange.send_to_all(true, {{&note, 1}, {0, quads}}, outbox);
  if (!exchange.await_notes()) return std::nullopt;

  std::vector<Share> shares;
  shares.reserve(exchange.members());
  for (std::size_t member = 0; member < exchange.members(); ++member)
    shares.push_back({shares.empty() ? 0 : shares.back().end(), exchange.note(member)[0][0]});
  const cl::Buffer& inbox = exchange.receive();
  const cl::Buffer& all = all_targets_.reserve(device_, shares.back().end() * target_bytes);
  for (std::size_t member = 0; member < shares.size(); ++member) {
    const bool own = member == exchange.self();
    const std::size_t first = own ? 0 : exchange.inbox_range(member).first;
    const Share share = shares[member];
    device_.copy(own ? own_targets_.get() : inbox, all, share.count * target_bytes, first * sizeof(Quad),
                 share.first * target_bytes);
    if (member > exchange.self())
      groups_.append_head(inbox, {first + share.count * TARGET_QUADS, exchange.note(member)[0][1]});
  }
  return shares;
}

bool SparseWalk::walk(const cl::Buffer& targets, std::size_t count, std::size_t slices,
                      const cl::Buffer& sums, LaunchScheduler& scheduler) {
  const std::size_t large = groups_.fit(GROUP_FAN * slices);
  const std::size_t width = vectors_ ? 1 : GROUP_FAN;
  const std::size_t per_group = vectors_ ? 1 : SPARSE_TARGETS_PER_GROUP;
  const auto enqueue = [&](std::size_t first, std::size_t some) {
    device_.launch(walk_groups_, {divide_up(some, per_group) * width, slices, width}, groups_.particles(),
                   groups_.small_groups(), groups_.large_groups(), large, targets, first, count,
                   static_cast<float>(group_tolerance(accuracy_)), gravitational_constant_, sums, openings_);
  };
  last_targets_ = 0;
  others_openings_ = 0;
  device_.fill(openings_, cl_uint{0}, 0, sizeof(cl_ulong));
  // Besides the large groups, a target has about this many interactions.
  const double cost = images_ * static_cast<double>(large) + 50'000;
  if (!pacer_.run(scheduler, {.items = count, .cost = cost, .granule = 256}, enqueue)) return false;
  own_openings_.start(openings_);
  last_targets_ = count;
  return true;
}

}  // namespace polyglow
