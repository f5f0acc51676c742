#include "app/setup/choices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "app/engine/facing.hpp"
#include "app/engine/first_look.hpp"
#include "app/engine/memory_budget.hpp"
#include "app/io/snapshot_file.hpp"
#include "app/setup/wanted_physics.hpp"
#include "compute/gravity/solver_choice.hpp"
#include "compute/gravity/state.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// In a cluster, --shares may name the workers of all ranks. This keeps those of one.
void keep_own_shares(WorkerPlan& plan, Cluster& cluster) {
  const std::vector<std::size_t> workers = cluster.gather(std::vector{plan.devices.size()});
  const std::size_t total = std::accumulate(workers.begin(), workers.end(), std::size_t{0});
  if (plan.shares.empty() || plan.shares.size() == plan.devices.size() || workers.size() == 1) return;
  if (plan.shares.size() != total) {
    throw InputError(
        fmt::format("--shares needs one number for each worker of a rank, or of all ranks: {} or {}, not {}",
                    plan.devices.size(), total, plan.shares.size()));
  }
  const auto before = std::span(workers).first(cluster.place().rank);
  const auto own =
      std::span(plan.shares)
          .subspan(std::accumulate(before.begin(), before.end(), std::size_t{0}), plan.devices.size());
  plan.shares = std::vector(own.begin(), own.end());
}

/// As many particles as take about a hundredth of a second a step, and are quick to make.
std::size_t smooth_count(const Preferences& wanted, const Setup& setup) {
  double interactions = 0;
  for (const std::size_t index : std::set(setup.plan.devices.begin(), setup.plan.devices.end())) {
    interactions += 0.012 * setup.devices[index].nominal_rate;
  }
  const bool direct = wanted.solver == SolverKind::direct || setup.parameters.needs_direct();
  const double count = std::max(std::sqrt(interactions), direct ? 0 : interactions / 12000);
  return static_cast<std::size_t>(round_to_two_digits(std::clamp(count, 2e3, 2e6)));
}

void choose_solver(const Preferences& wanted, const OpenedInput& input, Cluster& cluster, Setup& setup) {
  Parameters& parameters = setup.parameters;
  // The fastest device of any rank decides, and it is the one that is quickest to choose the direct solver.
  const bool direct = cluster.any(faster_solver(input.count(), parameters, setup.devices, setup.plan.devices,
                                                input.massive_count()) == SolverKind::direct);
  parameters.solver = wanted.solver.value_or(direct ? SolverKind::direct : SolverKind::tree);
  check_parameters(parameters);
  check_memory(input.count(), parameters, setup.plan, setup.devices, cluster);
}

/// One softening, from the user or from the file, comes before the file's list.
void choose_softening(const Preferences& wanted, const Snapshot& input, Parameters& parameters) {
  const auto softening = wanted.softening ? wanted.softening : stated_softening(input);
  if (softening) {
    parameters.softening = *softening;
  } else {
    // Tracers do not scatter each other, however closely they lie.
    parameters.softening =
        count_massive(input.particles) <= most_bodies ? 0 : default_softening(input.particles);
  }
  parameters.own_softenings =
      wanted.own_softenings.value_or(!wanted.softening && !input.softening) && !input.softenings.empty();
  parameters.kernel = wanted.kernel.value_or(wanted.softening ? SofteningKernel::plummer : input.kernel);
}

void choose_scales(const Options& options, const Preferences& wanted, std::optional<double> scenes_constant,
                   Setup& setup) {
  const Snapshot& input = setup.input;
  Parameters& parameters = setup.parameters;
  parameters.gravitational_constant =
      options.gravitational_constant.value_or(scenes_constant.value_or(input.gravitational_constant));
  choose_softening(wanted, input, parameters);
  check_range(input.particles,
              choose_units(input.particles, parameters.gravitational_constant, parameters.softening));
  if (!wanted.time_step) parameters.time_step = default_time_step(input.particles, parameters);
  if (!wanted.step_tolerance)
    parameters.step_tolerance = default_step_tolerance(input.particles.size(), parameters);
}

/// What a simulation makes of an input that was meant for more than gravity in open space.
void note_treatment(Setup& setup) {
  const Snapshot& input = setup.input;
  const auto gas =
      std::count_if(input.particles.begin(), input.particles.end(),
                    [](const Particle& particle) { return particle.component.type == ParticleType::gas; });
  if (gas > 0) setup.notes.push_back(fmt::format("its {} gas particles are treated as collisionless", gas));
  if (input.cosmology) {
    setup.notes.push_back(
        fmt::format("it is cosmological (redshift {:.3g}), and is treated as isolated: its values are taken "
                    "as stored, with no expansion and no periodic box",
                    input.cosmology->redshift));
  } else if (input.box_size > 0) {
    setup.notes.emplace_back("its box is not periodic here: the system is treated as isolated");
  }
  if (!input.restart) return;
  setup.notes.push_back(fmt::format("resumed at step {}, time {:.6g}{}", input.restart->course.clock.step,
                                    input.time,
                                    input.restart->suits(setup.parameters)
                                        ? ""
                                        : ", with other forces, so its initial energy is measured anew"));
}

void check_playing(const Options& options) {
  const Preferences& wanted = options.preferences;
  if (options.steps || options.until || wanted.time_step || wanted.solver || wanted.precision ||
      wanted.accuracy || options.softening || options.gravitational_constant || !options.output.empty() ||
      !options.checkpoint.empty() || wanted.block_steps || wanted.step_tolerance || wanted.type_softenings ||
      wanted.integrator == IntegratorKind::hermite || wanted.kernel == SofteningKernel::spline ||
      wanted.self_gravity || !wanted.surroundings.empty() || !options.force.empty() || !options.knobs.empty())
    throw InputError(
        "a series of snapshots is played, and not simulated; leave out the options of time, gravity and "
        "saved states, or give one snapshot");
}

void restage(const LookOptions& wanted, Snapshot& input) {
  Staging& staging = input.staging;
  Look& look = staging.look;
  if (wanted.colouring) staging.recolour(*wanted.colouring);
  if (wanted.map) look.map = wanted.map;
  if (wanted.range) look.range = wanted.range;
  if ((wanted.map || wanted.range) && !has_colour_map(staging.chosen_colouring()))
    throw InputError(
        "--colour-map and --colour-range are for a quantity; add --colour-by density, speed, mass or "
        "projected-density");
  if (wanted.range && !is_sound_range(*wanted.range, staging.chosen_colouring()))
    throw InputError("--colour-range must rise, and be above 0 unless it is of speeds");
  look.smoothing = wanted.smoothing.value_or(look.smoothing);
  for (const ParticleType type : wanted.hidden) {
    for (std::uint8_t group = 0; group < group_count; ++group)
      look.components[Component{type, group}.index()].hidden = true;
  }
  if (!wanted.edge_on) return;
  Particles sample;
  for (const std::size_t i : choose_landmarks(input.particles)) sample.push_back(input.particles[i]);
  const Camera camera{.orientation = *wanted.edge_on ? edge_on(facing(sample)) : facing(sample)};
  staging.from = -camera.forward();
  staging.up = camera.up();
  staging.path.clear();
}

}  // namespace

Series series_of(const Setup& setup) {
  return {setup.series.size(), [paths = setup.series, reading = setup.reading](std::size_t index) {
            return read_snapshot(paths.at(index), reading).snapshot;
          }};
}

void choose_devices(const Options& options, Cluster& cluster, Setup& setup) {
  setup.devices = list_devices();
  setup.plan = options.plan;
  if (options.all_devices) {
    for (const DeviceInfo& device : setup.devices) setup.plan.devices.push_back(device.index);
  }
  for (const std::size_t index : options.unlisted_sharing) {
    check_plan({{index}}, setup.devices.size());
    setup.devices[index].gl_sharing = true;
  }
  if (setup.plan.devices.empty())
    setup.plan.devices = deal_devices(default_devices(setup.devices), cluster.local_place());
  keep_own_shares(setup.plan, cluster);
  check_plan(setup.plan, setup.devices.size());
}

Setup choose_run(const Options& options, OpenedInput input, Cluster& cluster) {
  Setup setup;
  setup.name = input.name();
  setup.series = input.series();
  setup.reading = input.reading();
  const bool playing = !setup.series.empty();
  if (playing) check_playing(options);
  const Preferences wanted =
      playing ? Preferences{.solver = SolverKind::direct} : wanted_physics(options, input.preferences());
  adopt(wanted, setup.parameters);
  choose_devices(options, cluster, setup);
  if (options.input.empty() && !options.count) input.set_scene_count(smooth_count(wanted, setup));
  choose_solver(wanted, input, cluster, setup);
  setup.source = input.source();
  const std::optional<double> constant = input.gravitational_constant();
  Loaded loaded = std::move(input).take();
  setup.input = std::move(loaded.snapshot);
  setup.files = std::move(loaded.files);
  setup.notes = std::move(loaded.notes);
  if (options.until && *options.until < setup.input.time) {
    throw InputError(fmt::format("--until is {}, but the input's clock is already at {}; give a later time",
                                 *options.until, setup.input.time));
  }
  choose_scales(options, wanted, constant, setup);
  restage(options.look, setup.input);
  if (playing) {
    // What is assumed of the first file is about simulating it.
    setup.notes.clear();
    return setup;
  }
  note_treatment(setup);
  if (const Look& look = setup.input.staging.look;
      std::ranges::all_of(setup.input.particles, [&](const Particle& particle) {
        return look.of(particle.component.index()).hidden;
      }))
    setup.notes.emplace_back("all of its particles are hidden");
  return setup;
}

}  // namespace polyglow
