#include "app/engine/live/rewind/rewinder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "app/engine/failure.hpp"
#include "platform/memory_limit.hpp"

namespace polyglow {
namespace {

/// Keeping states gets at most this fraction of the time.
constexpr double keeping_fraction = 0.02;
constexpr double shortest_keeping_gap_seconds = 0.25;

std::size_t bytes_of_input(const Snapshot& input) {
  std::size_t bytes = std::span(input.particles).size_bytes() + std::span(input.softenings).size_bytes();
  if (!input.restart) return bytes;
  for (const std::vector<std::byte>& column : input.restart->columns) bytes += column.size();
  return bytes;
}

}  // namespace

Rewinder::Rewinder(Simulation& simulation, LiveMeasurements& measurements, std::optional<std::size_t> budget)
    : simulation_(simulation), measurements_(measurements), kept_(budget.value_or(memory_limit().bytes / 8)) {
  restart();
}

void Rewinder::restart() {
  kept_ = KeptStates(kept_.budget());
  kept_.keep(present());
  fits_ = !kept_.states().empty();
  last_cost_seconds_ = simulation_.seconds_to_save();
}

KeptState Rewinder::present(bool pinned) {
  const Stopwatch stopwatch;
  const auto state = std::make_shared<const SavedState>(simulation_.save_state());
  KeptState kept{simulation_.step(),
                 simulation_.errors().progress(),
                 state,
                 measurements_.history(),
                 {{state->particles.get(), state->particles->bytes()}},
                 pinned};
  // After a change of forces, the run's input is a copy of the state at that step.
  if (const Snapshot& input = *state->model.input; &input != &simulation_.origin())
    kept.blocks.emplace(&input, bytes_of_input(input));
  keeping_seconds_ += stopwatch.seconds();
  // A state that shares the recovery copy costs nothing, and says nothing of the next.
  last_cost_seconds_ = std::max(stopwatch.seconds(), last_cost_seconds_ / 2);
  since_kept_ = {};
  return kept;
}

void Rewinder::restore(const KeptState& state) {
  simulation_.restore(*state.state);
  measurements_.resume(state.history);
  since_kept_ = {};
}

void Rewinder::replay(const KeptState& state) {
  try {
    restore(state);
  } catch (const std::exception&) {
    const std::uint64_t step = state.step;
    if (step > 0) kept_.drop_after(step - 1);
    throw StepsFailed(
        fmt::format("the state that was kept at step {} cannot be restored: {}", step, current_failure()));
  }
}

std::uint64_t Rewinder::steps_allowed() const {
  const auto& states = kept_.states();
  const auto next = std::ranges::find_if(
      states, [&](const KeptState& own) { return own.pinned && own.step > simulation_.step(); });
  return next == states.end() ? UINT64_MAX : next->step - simulation_.step();
}

void Rewinder::note_steps() {
  if (!kept_.states().empty()) {
    if (const KeptState& known = kept_.start_for(simulation_.step()); known.step == simulation_.step()) {
      if (known.pinned) replay(known);
      return;
    }
  }
  if (fits_ &&
      since_kept_.seconds() > std::max(last_cost_seconds_ / keeping_fraction, shortest_keeping_gap_seconds))
    kept_.keep(present());
}

void Rewinder::change(const std::function<void()>& action, bool joins) {
  if (!fits_) return action();
  KeptState before = present();
  action();
  if (simulation_.parameters() != before.state->model.physics.parameters)
    kept_.branch(std::move(before), present(), joins);
}

bool Rewinder::undo() {
  if (kept_.undoable() == 0) return false;
  // The branch is dropped only once the run has left it.
  restore(kept_.before_last_change());
  kept_.undo();
  return true;
}

void Rewinder::approach(std::uint64_t step) {
  if (kept_.states().empty()) return;
  const std::uint64_t now = simulation_.step();
  const KeptState start = kept_.start_for(step);
  if (step >= now ? start.step <= now : start.step == now) return;
  // The end of the run is kept, so that the run can return there at once.
  if (now > kept_.states().back().step) kept_.keep(present());
  replay(start);
  // Keeping the end may have pushed that state out.
  kept_.keep(start);
}

void Rewinder::approach_progress(double progress) {
  const auto& states = kept_.states();
  if (states.empty()) return;
  const auto after = std::ranges::upper_bound(states, progress + 1e-6, {}, &KeptState::progress);
  const std::uint64_t start = (after == states.begin() ? *after : *(after - 1)).step;
  if (start > simulation_.step() || progress + 1e-6 < simulation_.errors().progress()) approach(start);
}

std::optional<std::uint64_t> Rewinder::neighbour(bool later) const {
  std::optional<std::uint64_t> found;
  for (const KeptState& own : kept_.states()) {
    if (later && own.step > simulation_.step()) return own.step;
    if (!later && own.step < simulation_.step()) found = own.step;
  }
  return found;
}

RewindStatus Rewinder::status() const {
  RewindStatus status{.end = simulation_.step(),
                      .undoable = kept_.undoable(),
                      .bytes = kept_.bytes(),
                      .budget = kept_.budget(),
                      .keeping_seconds = keeping_seconds_};
  for (const KeptState& own : kept_.states()) {
    status.steps.push_back(own.step);
    if (own.pinned && own.state->retuned) status.changes.push_back(own.step);
    if (own.step > status.end) status.furthest = own.state;
    status.end = std::max(status.end, own.step);
  }
  return status;
}

}  // namespace polyglow
