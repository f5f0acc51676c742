#include "app/engine/run/run_model.hpp"

#include <fmt/format.h>

#include "app/engine/frames/first_view.hpp"
#include "compute/gravity/softening_levels.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {

std::shared_ptr<const Snapshot> adapt_input(Snapshot input, const Parameters& parameters) {
  if (const auto old = input.restart; old && !old->suits(parameters)) {
    auto restart = std::make_shared<Restart>(Restart{parameters,
                                                     choose_units(input, parameters),
                                                     {old->run_state.clock},
                                                     {first_spacings(input), first_landmarks(input)}});
    // The clock was counted in the old steps.
    restart->parameters.time_step = old->parameters.time_step;
    restart->run_state.clock.logarithmic = parameters.box.comoving();
    restart->units.time = restart->run_state.clock.directed(restart->units.time);
    input.restart = std::move(restart);
  }
  return std::make_shared<const Snapshot>(std::move(input));
}

void check_run(const Snapshot& input, const Parameters& parameters, const Deployment& workers) {
  check_parameters(parameters);
  integrator_for(parameters.integrator).check(input, parameters);
  if (const Box& box = parameters.box;
      box.periodic() && softening_range(input, parameters).most > box.side / 6)
    throw InputError(
        fmt::format("a softening in this box can be up to {:.3g}, a sixth of its side; use a smaller {}",
                    box.side / 6, option_name("softening")));
  const bool extended = input.restart && input.restart->run_state.extended;
  const bool tracers = !parameters.self_gravity || count_massive(input) < input.count();
  check_memory(input.count(),
               footprint_of(input, parameters, count_softenings(input, parameters), extended, tracers),
               workers.plan(), workers.devices(), workers.cluster());
}

RunModel make_model(std::shared_ptr<const Snapshot> input, const Parameters& parameters, bool drawn) {
  const Snapshot& system = *input;
  const Units units = system.restart ? system.restart->units : choose_units(system, parameters);
  RunModel model{std::move(input),
                 units,
                 nullptr,
                 {parameters, gravity_in(units, parameters, system), system.count()},
                 count_massive(system),
                 parameters.box.periodic() ? total_mass(system) / units.mass : 0};
  model.palette = palette_for(model, drawn);
  return model;
}

std::shared_ptr<const Palette> palette_for(const RunModel& model, bool drawn) {
  Palette palette = drawn ? make_palette(*model.input, first_spacings(*model.input), model.units) : Palette();
  add_obstacles(palette, model.physics.parameters.external_forces.obstacles, model.units);
  return std::make_shared<const Palette>(std::move(palette));
}

HostState first_state(const RunModel& model, Communicator& ranks) {
  const Snapshot& input = *model.input;
  HostState state = is_checkpoint(input) ? HostState(input)
                                         : HostState::of_slice(input, model.units, model.physics.parameters);
  // Each row must be on one rank.
  if (!input.division && !ranks.is_root()) return state.empty_like(0);
  return state;
}

RunState first_run_state(const RunModel& model) {
  const Snapshot& input = *model.input;
  if (!input.restart)
    return {.clock = {
                .epoch_time = input.time, .time = input.time, .logarithmic = model.physics.gravity.comoving}};
  const Restart& restart = *input.restart;
  return model.physics.parameters.time_step == restart.parameters.time_step
             ? restart.run_state
             : with_new_time_step(restart.run_state);
}

RunState with_new_time_step(RunState run_state) {
  run_state.clock.start_epoch();
  run_state.precision_step = 0;
  run_state.errors.next_step = 0;
  return run_state;
}

std::optional<bool> fixed_precision(const Physics& physics) {
  if (physics.gravity.precision == Precision::fp64 || !physics.gravity.self_gravity) return false;
  if (physics.integrator().needs_extended_precision(physics.gravity)) return true;
  return std::nullopt;
}

}  // namespace polyglow
