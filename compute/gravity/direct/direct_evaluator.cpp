#include "compute/gravity/direct/direct_evaluator.hpp"

namespace polyglow {

Shard DirectEvaluator::load(const HostState& state, const Distribution& distribution, std::size_t self) {
  const Partition& partition = distribution.partition;
  const Share own{partition[self].first - state.input_index(0), partition[self].count};
  source_shares_ = gravity_.tracers ? distribution.massive : partition;
  if (!gravity_.self_gravity) source_shares_ = Partition(partition.size());
  tracers_ = source_shares_.back().end() < distribution.count();
  sources_ = details_.motions = details_.position_residues = details_.velocity_residues = cl::Buffer();
  if (source_shares_.back().end() == 0) return {device_, state, own};

  std::vector<cl_uint> places;
  std::size_t next_source = source_shares_[self].first;
  std::size_t rows = round_up(source_shares_.back().end(), SOURCE_TILE);
  for (std::size_t row = own.first; row < own.end(); ++row)
    places.push_back(static_cast<cl_uint>(!tracers_ || state.mass(row) > 0 ? next_source++ : rows++));
  places_ = device_.upload(places);

  const std::size_t bytes = row_bytes(Column::position, state.precision());
  if (partition.size() > 1 || tracers_) sources_ = device_.allocate_zeroed(rows * bytes);
  if (gravity_.mixed() || gravity_.jerks) details_.motions = device_.allocate_zeroed(rows * bytes);
  lacks_softenings_ = gravity_.mixed() && !gravity_.jerks;
  if (gravity_.extended) details_.position_residues = device_.allocate_zeroed(rows * bytes);
  if (gravity_.extended && gravity_.jerks) details_.velocity_residues = device_.allocate_zeroed(rows * bytes);
  return {device_, state, own};
}

void DirectEvaluator::place(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed,
                            std::size_t self) {
  const std::size_t bytes = row_bytes(Column::position, state.precision());
  if (!tracers_)
    return device_.copy(column, placed, state.count() * bytes, 0, source_shares_[self].first * bytes);
  if (place_rows_() == nullptr)
    place_rows_ = {device_.build("direct_rows.cl", state.precision()), "place_rows"};
  device_.launch(place_rows_, {state.count()}, column, places_, state.count(), placed);
}

void DirectEvaluator::list_due(const Shard& state, std::size_t due) {
  if (list_due_() == nullptr) list_due_ = {device_.build("direct_rows.cl", state.precision()), "list_due"};
  const std::size_t bytes = state.count() * sizeof(cl_uint);
  due_rows_.reserve(device_, bytes);
  due_places_.reserve(device_, bytes);
  if (due == 0) return;
  device_.fill(listed_.reserve(device_, sizeof(cl_uint)), cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(list_due_, {state.count()}, state.acceleration_sizes(), places_, state.count(),
                 listed_.get(), due_rows_.get(), due_places_.get());
}

void DirectEvaluator::send(const cl::Buffer& placed, DeviceExchange& exchange) const {
  const std::size_t quads = row_bytes(Column::position, gravity_.precision) / sizeof(Quad);
  const Share own = source_shares_[exchange.self()];
  exchange.send_to_all(true, {.payload = {own.first * quads, own.count * quads}}, placed);
}

void DirectEvaluator::receive(const cl::Buffer& placed, DeviceExchange& exchange) const {
  const std::size_t bytes = row_bytes(Column::position, gravity_.precision);
  const Share own = source_shares_[exchange.self()];
  const cl::Buffer& inbox = exchange.receive();
  device_.copy(inbox, placed, own.first * bytes);
  device_.copy(inbox, placed, (source_shares_.back().end() - own.end()) * bytes, own.first * bytes,
               own.end() * bytes);
}

void DirectEvaluator::share(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed,
                            DeviceExchange& exchange) {
  place(state, column, placed, exchange.self());
  if (exchange.alone()) return;
  send(placed, exchange);
  receive(placed, exchange);
}

bool DirectEvaluator::find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  const std::size_t count = source_shares_.back().end();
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

bool DirectEvaluator::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                               LaunchScheduler& scheduler) {
  const std::size_t count = source_shares_.back().end();
  if (count == 0) {
    const std::size_t bytes = state.count() * row_bytes(Column::force, state.precision());
    device_.fill(state.next_forces(), cl_uint{0}, 0, bytes);
    if (gravity_.jerks) device_.fill(state.next_jerks(), cl_uint{0}, 0, bytes);
    return true;
  }
  const bool in_place = sources_() == nullptr;
  if (!in_place) place(state, state.next_positions(), sources_, exchange.self());
  if (gravity_.extended) share(state, state.next_position_residues(), details_.position_residues, exchange);
  if (std::exchange(lacks_softenings_, false))
    share(state, state[Column::velocity], details_.motions, exchange);
  if (gravity_.jerks) share(state, state.next_velocities(), details_.motions, exchange);
  if (gravity_.extended && gravity_.jerks)
    share(state, state.next_velocity_residues(), details_.velocity_residues, exchange);
  if (evaluation.due) list_due(state, *evaluation.due);
  const DirectSum::Request request{in_place ? state.next_positions() : sources_,
                                   count,
                                   evaluation.due ? due_places_.get() : places_,
                                   evaluation.due.value_or(state.count()),
                                   state.next_forces(),
                                   evaluation.from_scratch,
                                   details_,
                                   &state.next_jerks(),
                                   evaluation.due ? &due_rows_.get() : nullptr};
  if (exchange.alone()) return sum_.evaluate(request, scheduler);

  send(sources_, exchange);
  return sum_.evaluate(request, scheduler, source_shares_[exchange.self()],
                       [&] { receive(sources_, exchange); });
}

}  // namespace polyglow
