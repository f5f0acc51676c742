#include "compute/integrate/few_bodies.hpp"

namespace polyglow {
namespace {

/// The columns of a body as kernels/integrate/few_bodies.cl stores it. Each takes the room of a real4, and
/// the label's also has the high word of the index.
constexpr std::array body_columns{
    Column::position, Column::velocity,         Column::force,           Column::jerk,
    Column::label,    Column::position_residue, Column::velocity_residue};

/// What a tracer's step costs beyond its interactions, counted in interactions.
constexpr double step_cost = 20;

}  // namespace

FewBodies::FewBodies(const Device& device, Gravity gravity, const HostState& state, Share share)
    : device_(device),
      gravity_(std::move(gravity)),
      count_(state.count()),
      progress_(device.allocate(sizeof(Quad))),
      pacer_("tracers", device.info().nominal_rate / 32) {
  std::vector<std::byte> bodies;
  const std::size_t slot = row_bytes(Column::position, state.precision());
  for (std::size_t row = 0; row < state.count(); ++row) {
    const std::size_t index = state.input_index(row);
    body_rows_.push_back(share.holds(index) ? static_cast<cl_uint>(index - share.first) : NO_NODE);
    for (const Column column : body_columns) {
      bodies.resize(bodies.size() + slot);
      if (state.has(column))
        std::copy_n(state.row(column, row), row_bytes(column, state.precision()),
                    &bodies[bodies.size() - slot]);
      if (column == Column::label && state.has(Column::index_high))
        std::copy_n(state.row(Column::index_high, row), sizeof(cl_uint),
                    &bodies[bodies.size() - slot + sizeof(cl_uint2)]);
    }
  }
  bytes_ = bodies.size();
  rows_ = device.upload(body_rows_);
  bodies_ = device.upload(bodies);
  next_bodies_ = device.allocate(bytes_);
}

Real FewBodies::constant() const {
  return {gravity_.self_gravity ? gravity_.gravitational_constant : 0, gravity_.precision};
}

bool FewBodies::prepare(Shard& state, const Job& job) {
  const bool tracers = gravity_.stepping == Stepping::tracers;
  track_.reserve(device_,
                 tracers ? 2 * job.steps * count_ * row_bytes(Column::position, gravity_.precision) : 0);
  if (tracers) state.reserve_next_velocities();
  particle_steps_ = 0;
  const bool active = (count_ == 0 || move_bodies(job)) && (!tracers || move_tracers(state, job));
  if (tracers) particle_steps_ = job.steps * state.count();
  return job.exchange.alone() || count_ == 0 ? active : take_first_members_bodies(active, job.exchange);
}

bool FewBodies::move_bodies(const Job& job) {
  device_.copy(bodies_, next_bodies_, bytes_);
  device_.fill(progress_, cl_uint{0}, 0, sizeof(Quad));
  for (Quad progress{}; progress[0] < job.steps;) {
    const auto enqueue = [&] {
      job.kernels.launch("move_bodies", {1, 1, 1}, job.first, next_bodies_, count_, constant(), job.steps,
                         budget_, progress_, static_cast<cl_uint>(gravity_.stepping == Stepping::tracers),
                         track_.get());
    };
    const auto [outcome, seconds] = job.scheduler.launch("bodies", enqueue, false);
    if (outcome == LaunchScheduler::Outcome::abandoned) return false;
    progress = device_.read<Quad>(progress_, 0);
    // Some body is due at every substep.
    if (progress[3] == 0) throw_not_run("move_bodies");
    if (progress[0] < job.steps) device_.check_launches();
    if (job.exchange.self() == 0) particle_steps_ += progress[3];
    if (outcome != LaunchScheduler::Outcome::timed || progress[2] < budget_) continue;
    const double growth = std::clamp(job.scheduler.launch_seconds() / seconds, 0.5, 4.0);
    budget_ = std::max<std::size_t>(static_cast<std::size_t>(growth * static_cast<double>(budget_)), 64);
  }
  return true;
}

bool FewBodies::move_tracers(const Shard& state, const Job& job) {
  const LaunchPacer::Work work{
      .items = state.count(),
      .cost = static_cast<double>(job.steps) * (static_cast<double>(count_) + step_cost),
      .granule = 256};
  return pacer_.run(job.scheduler, work, [&](std::size_t first, std::size_t count) {
    std::size_t first_tracer = first;
    while (std::ranges::count(body_rows_, first_tracer) > 0) ++first_tracer;
    const Grid grid{.width = count, .counts = first_tracer < first + count ? 2U : 1U};
    job.kernels.launch("move_tracers", grid, job.first, count_, constant(), job.steps, track_.get(), first,
                       first + count, first_tracer, state[Column::position], state[Column::velocity],
                       state[Column::force], state[Column::label], state[Column::position_residue],
                       state[Column::velocity_residue], state[Column::index_high], state.next_positions(),
                       state.next_velocities(), state.next_forces(), state.next_position_residues(),
                       state.next_velocity_residues());
  });
}

/// Collective. Different devices round differently, and their copies of the bodies would drift apart, so all
/// take those of the first member.
bool FewBodies::take_first_members_bodies(bool active, DeviceExchange& exchange) {
  const auto all = exchange.all_gather(active, device_.read_all<Quad>(next_bodies_, bytes_ / sizeof(Quad)));
  if (all) device_.write(next_bodies_, 0, bytes_, all->data());
  return all.has_value();
}

UnresolvedSteps FewBodies::own_part(const UnresolvedSteps& counts, std::size_t member) const {
  // Every member moves the same bodies, so only the first counts their steps.
  if (member == 0) return counts;
  if (gravity_.stepping == Stepping::few) return {};
  UnresolvedSteps tracers = counts;
  if (gravity_.self_gravity) tracers.coarse.massive = tracers.wrong.massive = 0;
  return tracers;
}

std::uint64_t FewBodies::commit(Shard& state, const Job& job) {
  std::swap(bodies_(), next_bodies_());
  if (gravity_.stepping == Stepping::tracers) state.take_next();
  device_.launch(job.kernels.kernel("deliver_bodies"), {count_}, bodies_, count_, rows_,
                 state[Column::position], state[Column::velocity], state[Column::force], state[Column::jerk],
                 state[Column::label], state[Column::position_residue], state[Column::velocity_residue]);
  return particle_steps_;
}

}  // namespace polyglow
