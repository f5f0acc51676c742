#include "compute/gravity/direct/direct_evaluator.hpp"

namespace polyglow {

Shard DirectEvaluator::load(const HostState& state, const Distribution& distribution, std::size_t self) {
  const Share share = distribution.partition[self];
  const Share own{share.first - state.input_index(0), share.count};
  sources_.emplace(device_, gravity_, state, distribution, self, own);
  all_are_gpus_.reset();
  return {device_, state, own};
}

/// Collective. Returns a request for the forces on all rows, which lacks only the other members' positions.
DirectSum::Request DirectEvaluator::request_for(const Shard& state, DeviceExchange& exchange) {
  sources_->place_positions(state);
  return {.sources = sources_->positions(state),
          .source_count = sources_->count(),
          .targets = sources_->places(),
          .target_count = state.count(),
          .forces = state.next_forces(),
          .details = sources_->share_details(state, exchange),
          .jerks = state.next_jerks()};
}

void DirectEvaluator::reserve_list(const Shard& state) {
  listed_rows_.reserve(device_, state.count() * sizeof(cl_uint));
  listed_places_.reserve(device_, state.count() * sizeof(cl_uint));
}

void DirectEvaluator::list_due(const Shard& state, std::size_t due) {
  if (list_due_() == nullptr) list_due_ = {device_.build("direct_rows.cl", state.precision()), "list_due"};
  reserve_list(state);
  if (due == 0) return;
  device_.fill(listed_.reserve(device_, sizeof(cl_uint)), cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(list_due_, {state.count()}, state.acceleration_sizes(), sources_->places(), state.count(),
                 listed_.get(), listed_rows_.get(), listed_places_.get());
}

void DirectEvaluator::narrow_to_list(DirectSum::Request& request, std::size_t length) const {
  request.targets = listed_places_.get();
  request.target_count = length;
  request.rows = listed_rows_.get();
}

bool DirectEvaluator::find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) {
  if (sources_->count() == 0) {
    device_.fill(state.next_forces(), HUGE_VALF, 0, state.count() * sizeof(Quad));
    return true;
  }
  sources_->share_positions(state, exchange);
  return sum_.find_neighbours(
      {sources_->positions(state), sources_->count(), sources_->places(), state.count(), state.next_forces()},
      scheduler);
}

bool DirectEvaluator::evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                               LaunchScheduler& scheduler) {
  if (sources_->count() == 0) {
    const std::size_t bytes = state.count() * row_bytes(Column::force, state.precision());
    device_.fill(state.next_forces(), cl_uint{0}, 0, bytes);
    if (gravity_.jerks) device_.fill(state.next_jerks(), cl_uint{0}, 0, bytes);
    return true;
  }
  DirectSum::Request request = request_for(state, exchange);
  request.with_potential = evaluation.from_scratch;
  if (evaluation.due) {
    list_due(state, *evaluation.due);
    narrow_to_list(request, *evaluation.due);
    request.few = evaluation.all_due <= sum_.most_few();
  } else if (gravity_.symmetric && !evaluation.from_scratch && all_are_gpus(exchange)) {
    return evaluate_symmetrically(state, request, exchange, scheduler);
  }
  if (gravity_.periodic) {
    sources_->send_positions(exchange);
    sources_->receive_positions(exchange);
    request.source_count = sources_->place_images();
  }
  if (exchange.alone() || gravity_.periodic) return sum_.evaluate(request, scheduler);

  sources_->send_positions(exchange);
  return sum_.evaluate(request, scheduler, sources_->shares()[exchange.self()],
                       [&] { sources_->receive_positions(exchange); });
}

/// Collective. A CPU has no kernel for the symmetric sum, and the members must all take the same rounds.
bool DirectEvaluator::all_are_gpus(DeviceExchange& exchange) {
  if (exchange.alone()) return form_ == KernelForm::gpu;
  if (!all_are_gpus_) all_are_gpus_ = exchange.all_gather(form_ == KernelForm::gpu, {}).has_value();
  return *all_are_gpus_;
}

bool DirectEvaluator::evaluate_symmetrically(const Shard& state, DirectSum::Request request,
                                             DeviceExchange& exchange, LaunchScheduler& scheduler) {
  if (!symmetric_) symmetric_.emplace(device_, gravity_);
  sources_->send_positions(exchange);
  sources_->receive_positions(exchange);
  reserve_list(state);
  const std::optional<std::size_t> left =
      symmetric_->evaluate({request.sources, request.details, sources_->share_forces(state, exchange),
                            sources_->shares(), request.forces, listed_rows_.get(), listed_places_.get()},
                           exchange, scheduler);
  if (!left) return false;
  narrow_to_list(request, *left);
  request.few = true;
  return sum_.evaluate(request, scheduler);
}

std::size_t DirectEvaluator::most_listed() const {
  return sources_->shares().size() == 1 && sources_->count() > 0 ? sum_.most_listed(sources_->count()) : 0;
}

void DirectEvaluator::enqueue_listed(Shard& state, const DueList& due, DeviceExchange& exchange) {
  sum_.enqueue_listed(request_for(state, exchange), due);
}

void DirectEvaluator::change_softenings(const Gravity& gravity) {
  gravity_ = gravity;
  sum_.change_softenings(gravity);
  if (sources_) sources_->forget_softenings();
}

}  // namespace polyglow
