#include "compute/gravity/direct/direct_solver.hpp"

namespace polyglow {

Shard DirectSolver::load(const HostState& state, const Partition& partition, std::size_t self) {
  const auto pulls = [&](std::size_t row) {
    return gravity_.self_gravity && (!gravity_.tracers || state.mass(row) > 0);
  };
  pulling_.clear();
  for (const Share share : partition) {
    Share& run = pulling_.emplace_back(Share{pulling_.empty() ? 0 : pulling_.back().end()});
    for (std::size_t row = share.first; row < share.end(); ++row) run.count += pulls(row) ? 1 : 0;
  }
  tracers_ = pulling_.back().end() < state.count();
  sources_ = details_.motions = details_.position_residues = details_.velocity_residues = cl::Buffer();
  if (pulling_.back().end() == 0) return {device_, state, partition[self]};

  std::vector<cl_uint> places;
  std::size_t next_source = pulling_[self].first;
  std::size_t rows = round_up(pulling_.back().end(), SOURCE_TILE);
  for (std::size_t row = partition[self].first; row < partition[self].end(); ++row)
    places.push_back(static_cast<cl_uint>(pulls(row) ? next_source++ : rows++));
  places_ = device_.upload(places);
  const std::size_t bytes = row_bytes(Column::position, state.precision());
  if (partition.size() > 1 || tracers_) sources_ = device_.allocate_zeroed(rows * bytes);
  if (gravity_.mixed() || gravity_.jerks) load_motions(state, partition[self], places, rows);
  if (gravity_.extended) details_.position_residues = device_.allocate_zeroed(rows * bytes);
  if (gravity_.extended && gravity_.jerks) details_.velocity_residues = device_.allocate_zeroed(rows * bytes);
  return {device_, state, partition[self]};
}

/// The softenings among them never change.
void DirectSolver::load_motions(const HostState& state, Share share, std::span<const cl_uint> places,
                                std::size_t rows) {
  const std::size_t bytes = row_bytes(Column::velocity, state.precision());
  std::vector<std::byte> motions(rows * bytes);
  for (std::size_t row = 0, source = 0; row < state.count(); ++row) {
    const bool pulls = !tracers_ || state.mass(row) > 0;
    if (pulls) {
      std::copy_n(state.row(Column::velocity, row), bytes, &motions[source++ * bytes]);
    } else if (row >= share.first && row < share.end()) {
      std::copy_n(state.row(Column::velocity, row), bytes, &motions[places[row - share.first] * bytes]);
    }
  }
  details_.motions = device_.upload(motions);
}

void DirectSolver::place(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed,
                         std::size_t self) {
  const std::size_t bytes = row_bytes(Column::position, state.precision());
  if (!tracers_) return device_.copy(column, placed, state.count() * bytes, 0, pulling_[self].first * bytes);
  if (place_rows_() == nullptr)
    place_rows_ = {device_.build("direct_rows.cl", state.precision()), "place_rows"};
  device_.launch(place_rows_, {state.count()}, column, places_, state.count(), placed);
}

void DirectSolver::list_due(const Shard& state, std::size_t due) {
  if (list_due_() == nullptr) list_due_ = {device_.build("direct_rows.cl", state.precision()), "list_due"};
  const std::size_t bytes = state.count() * sizeof(cl_uint);
  due_rows_.reserve(device_, bytes);
  due_places_.reserve(device_, bytes);
  if (due == 0) return;
  device_.fill(listed_.reserve(device_, sizeof(cl_uint)), cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(list_due_, {state.count()}, state.strengths(), places_, state.count(), listed_.get(),
                 due_rows_.get(), due_places_.get());
}

void DirectSolver::send(const cl::Buffer& placed, DeviceExchange& exchange) const {
  const std::size_t quads = row_bytes(Column::position, gravity_.precision) / sizeof(Quad);
  std::vector<std::size_t> incoming;
  for (const Share run : pulling_) incoming.push_back(run.count * quads);
  const Share own{pulling_[exchange.self()].first * quads, incoming[exchange.self()]};
  exchange.send(placed, std::vector(exchange.members(), own), incoming);
}

void DirectSolver::receive(const cl::Buffer& placed, DeviceExchange& exchange) const {
  const std::size_t bytes = row_bytes(Column::position, gravity_.precision);
  const Share own = pulling_[exchange.self()];
  const cl::Buffer& inbox = exchange.receive();
  device_.copy(inbox, placed, own.first * bytes);
  device_.copy(inbox, placed, (pulling_.back().end() - own.end()) * bytes, own.first * bytes,
               own.end() * bytes);
}

void DirectSolver::share(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed,
                         DeviceExchange& exchange) {
  place(state, column, placed, exchange.self());
  if (exchange.alone()) return;
  send(placed, exchange);
  receive(placed, exchange);
}

bool DirectSolver::find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  const std::size_t count = pulling_.back().end();
  if (count == 0) {
    device_.fill(state.next_forces(), HUGE_VALF, 0, state.count() * sizeof(Quad));
    return true;
  }
  const bool in_place = sources_() == nullptr;
  if (!in_place) share(state, state.next_positions(), sources_, exchange);
  return sum_.find_neighbours({in_place ? state.next_positions() : sources_, count, places_, state.count(),
                               state.next_forces(), false},
                              scheduler);
}

bool DirectSolver::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                            LaunchScheduler& scheduler) {
  const std::size_t count = pulling_.back().end();
  if (count == 0) {
    const std::size_t bytes = state.count() * row_bytes(Column::force, state.precision());
    device_.fill(state.next_forces(), cl_uint{0}, 0, bytes);
    if (gravity_.jerks) device_.fill(state.next_jerks(), cl_uint{0}, 0, bytes);
    return true;
  }
  const bool in_place = sources_() == nullptr;
  if (!in_place) place(state, state.next_positions(), sources_, exchange.self());
  if (gravity_.extended) share(state, state.next_position_residues(), details_.position_residues, exchange);
  if (gravity_.jerks) share(state, state.next_velocities(), details_.motions, exchange);
  if (gravity_.extended && gravity_.jerks)
    share(state, state.next_velocity_residues(), details_.velocity_residues, exchange);
  if (evaluation.due) list_due(state, *evaluation.due);
  const DirectSum::Request request{in_place ? state.next_positions() : sources_,
                                   count,
                                   evaluation.due ? due_places_.get() : places_,
                                   evaluation.due.value_or(state.count()),
                                   state.next_forces(),
                                   evaluation.afresh,
                                   details_,
                                   &state.next_jerks(),
                                   evaluation.due ? &due_rows_.get() : nullptr};
  if (exchange.alone()) return sum_.evaluate(request, scheduler);

  send(sources_, exchange);
  return sum_.evaluate(request, scheduler, pulling_[exchange.self()], [&] { receive(sources_, exchange); });
}

}  // namespace polyglow
