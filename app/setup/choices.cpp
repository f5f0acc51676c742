#include "app/setup/choices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "app/engine/failure.hpp"
#include "app/engine/frames/camera/facing.hpp"
#include "app/engine/frames/first_view.hpp"
#include "app/engine/frames/marking.hpp"
#include "app/engine/workers/placement/device_choice.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/user/trust.hpp"
#include "app/setup/box_view.hpp"
#include "app/setup/wanted_physics.hpp"
#include "compute/model/cosmology/box.hpp"
#include "compute/model/generators/perturbed_lattice.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/ranks/collectives.hpp"
#include "compute/model/run/digest.hpp"
#include "compute/particles/host_state.hpp"
#include "compute/settings/automatic/choice.hpp"
#include "compute/settings/fingerprint.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/setting_table.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

/// In a cluster, the shares may be given for the workers of all ranks. This keeps those of the calling rank.
void keep_own_shares(WorkerPlan& plan, Cluster& cluster) {
  const auto [own, total] = part_of_list(cluster, plan.devices.size());
  if (plan.shares.empty() || plan.shares.size() == plan.devices.size() || cluster.place().size == 1) return;
  if (plan.shares.size() != total) {
    throw InputError(
        fmt::format("{} needs one number for each worker of a rank, or of all ranks: {} or {}, not {}",
                    option_name("shares"), plan.devices.size(), total, plan.shares.size()));
  }
  const auto shares = std::span(plan.shares).subspan(own.first, own.count);
  plan.shares = std::vector(shares.begin(), shares.end());
}

/// Returns a number of particles for which a step takes about a hundredth of a second, and that is quick to
/// generate.
std::size_t interactive_count(const Preferences& wanted, const Setup& setup) {
  double interactions = 0;
  for (const std::size_t index : std::set(setup.plan.devices.begin(), setup.plan.devices.end())) {
    interactions += 0.012 * setup.devices[index].nominal_rate;
  }
  const bool direct = (wanted.solver && !traits_of(*wanted.solver).approximate) ||
                      !solver_suits(SolverKind::tree, setup.parameters);
  const double count = std::max(std::sqrt(interactions), direct ? 0 : interactions / 12000);
  return static_cast<std::size_t>(round_to_two_digits(std::clamp(count, 2e3, 2e6)));
}

/// Returns a number of particles for a cosmological box, whose side has only small factors.
std::size_t interactive_lattice(std::size_t count) {
  const std::size_t side = std::max<std::size_t>((lattice_side(count) + 8) / 16 * 16, 32);
  return side * side * side;
}

/// Refuses a system that cannot fit, before its particles are made. The settings that are chosen later may
/// need more memory still.
void check_fit(const Preferences& wanted, const OpenedInput& input, const Hardware& hardware,
               Cluster& cluster, Setup& setup) {
  Parameters& parameters = setup.parameters;
  parameters.solver =
      wanted.solver.value_or(faster_solver(input.count(), parameters, hardware, input.massive_count()));
  check_parameters(parameters);
  check_memory(input.count(), parameters, setup.plan, setup.devices, cluster);
}

void choose_physics(const Request& request, const Hardware& hardware, Setup& setup) {
  const Snapshot& input = setup.input;
  const double softening = request.wanted.softening.value_or(stated_softening(input).value_or(0));
  const double constant = request.wanted.gravitational_constant.value_or(request.gravitational_constant);
  check_range(input, choose_units(input, constant, softening));
  setup.parameters = input.restart ? choose_again(request, input.restart->parameters, input, hardware)
                                   : choose_parameters(request, input, hardware);
}

/// Moves a run of a few bodies to a CPU. One that draws as it goes stays on the GPUs, which draw faster.
void move_few_bodies(const Options& options, std::size_t count, Cluster& cluster, Setup& setup) {
  if (!leaves_devices_open(options) || options.plays || cluster.place().size > 1) return;
  const auto device = device_for_few(count, setup.devices);
  if (!device || setup.plan.devices == std::vector{*device}) return;
  setup.plan.devices = {*device};
  setup.device_choice = fmt::format("device {}: a CPU is quicker than a GPU for so few particles", *device);
}

/// Adds notes on how the run treats gas, a periodic box, and an input that an earlier run wrote.
void note_treatment(Setup& setup) {
  const Snapshot& input = setup.input;
  const std::uint64_t gas =
      input.ranks().total(count_rows_where(input.particles.size(), [&](std::size_t row) {
        return input.particles[row].component.type == ParticleType::gas;
      }));
  if (gas > 0) setup.notes.push_back(fmt::format("its {} gas particles are treated as collisionless", gas));
  if (input.box_size > 0 && !input.periodic)
    setup.notes.push_back(
        fmt::format("its box is not periodic here: the system is treated as isolated. {} makes it so",
                    option_name("box", fmt::format("{}", input.box_size))));
  if (const auto& expansion = setup.parameters.box.expansion; expansion && !input.restart) {
    const double held = density_parameter_of(input, setup.parameters.gravitational_constant);
    if (std::abs(held / expansion->omega_matter - 1) > 0.003)
      setup.notes.push_back(
          fmt::format("its particles hold {:.4g} of the critical density, and it expands with {:.4g}", held,
                      expansion->omega_matter));
    if (std::abs(expansion->omega_curvature()) > 0.01)
      setup.notes.push_back(
          fmt::format("its universe is curved, since omega_matter is {:.4g} and omega_lambda is {:.4g}",
                      expansion->omega_matter, expansion->omega_lambda));
  }
  if (!input.restart) return;
  const char* how = !is_checkpoint(input) ? ", with the physics of the run that wrote it"
                    : input.restart->suits(setup.parameters)
                        ? ""
                        : ", with other forces, so its initial energy is measured anew";
  setup.notes.push_back(fmt::format("resumed at step {}, time {:.6g}{}", step_of(input), input.time, how));
}

/// Whether the force is the input's own, and nobody has agreed to run it.
bool is_untrusted(const Options& options, const Preferences& wanted) {
  const std::optional<UserForce>& force = wanted.external_forces.force;
  const bool given = !options.force.empty() || options.preferences.external_forces.force;
  return force && !given && !options.trust && !is_trusted_code(force->code);
}

/// A run goes towards its end or, with none, as its checkpoint went. With neither an end nor a number of
/// steps, it ends at the farthest of the times that are listed for its snapshots. A comoving run goes on
/// at least to redshift 0.
void choose_direction(const Options& options, Setup& setup) {
  const double start = setup.input.time;
  auto& [until, series] = setup.schedule;
  const bool was_backwards = runs_backwards(setup.input);
  if (!until && !options.steps && setup.parameters.box.comoving() && !was_backwards)
    until = std::max({start, 1.0, series.at.empty() ? 0 : std::ranges::max(series.at)});
  if (!until && !options.steps && !series.at.empty()) {
    const auto [first, last] = std::ranges::minmax(series.at);
    const bool midway = options.resume && step_of(setup.input) > 0;
    until = (midway ? was_backwards : last <= start) ? first : last;
  }
  setup.backwards = until && *until != start ? *until < start : was_backwards;
  if (setup.backwards) {
    check_reversible(setup.parameters.external_forces);
    setup.notes.emplace_back("it runs backwards in time");
  }
}

/// Starts a new segment of the lineage, unless the input is a checkpoint that goes on unchanged.
void extend_lineage(const std::string& inputs_physics, Setup& setup) {
  Snapshot& input = setup.input;
  const Parameters& parameters = setup.parameters;
  std::string text = fingerprint(parameters);
  if (!input.lineage.empty() && input.restart && input.restart->suits(parameters) &&
      fingerprint(input.restart->parameters) == text && runs_backwards(input) == setup.backwards)
    return;
  if (setup.backwards) text += " backwards";
  // Steps are shortened to meet these times.
  if (const SeriesTimes& series = setup.schedule.series; !series.empty())
    text += fmt::format(" every {} at {}", series.every, fmt::join(series.at, ","));
  for (const std::optional<double>& softening : parameters.type_softenings)
    text += fmt::format(" {}", softening.value_or(-1));
  input.lineage.push_back({step_of(input), input_digest(input, inputs_physics), digest_of(text)});
}

/// Returns text that differs between requests for different physics. `adopted` has the values that are
/// wanted.
std::string wanted_text(const Preferences& wanted, const Parameters& adopted) {
  std::string text = fingerprint(adopted);
  for (const Setting& setting : setting_table()) text += setting.member.get_wanted(wanted) ? '+' : '-';
  for (const std::optional<double>& softening : adopted.type_softenings)
    text += fmt::format(" {}", softening.value_or(-1));
  return text + (adopted.own_softenings ? " own" : "");
}

bool asks_for_physics(const Options& options) {
  Preferences wanted = options.preferences;
  // These values are harmless where nothing is simulated.
  const Parameters usual;
  if (wanted.integrator == usual.integrator) wanted.integrator.reset();
  if (wanted.kernel == usual.kernel) wanted.kernel.reset();
  return wanted != Preferences() || options.times != RunTimes() || !options.output.empty() ||
         !options.checkpoint.empty() || !options.force.empty() || !options.parameters.empty();
}

void check_playing(const Options& options) {
  if (options.steps || asks_for_physics(options))
    throw InputError(
        "a series of snapshots is played, and not simulated; leave out the options of time, gravity and "
        "saved states, or give one snapshot");
}

/// Whether the command wants no more than a picture or a copy of its input.
bool only_shows(const Options& options) {
  if (options.is_window)
    return options.steps.value_or(0) == 0 && !asks_for_physics(options) && options.box.empty();
  return options.steps == 0 && !options.only_forces && options.checkpoint.empty() && options.series.empty() &&
         options.diagnostics.empty() && !options.potentials && !options.accelerations;
}

/// Readies a cosmological input for a comoving run. One that cannot have such a run may still be drawn and
/// written.
void prepare_comoving(const Options& options, const std::string& obstacle, Setup& setup) {
  Snapshot& input = setup.input;
  if (!input.cosmology || is_checkpoint(input)) return;
  if (!obstacle.empty()) {
    input.periodic = false;
    if (only_shows(options)) return;
    throw InputError(
        fmt::format("{} is cosmological (redshift {:.3g}), but {}. To simulate it with no box and no "
                    "expansion, as suits a halo "
                    "that was cut out, {}",
                    setup.name, input.cosmology->redshift, obstacle, switch_on("isolated")));
  }
  make_periodic(input);
  // A run's softenings are the comoving ones from before any limit on their physical lengths.
  const double factor = softening_factor(input.softening_redshift.value_or(-1), input.time);
  if (input.softening) *input.softening /= factor;
  for (double& softening : input.softenings) softening /= factor;
}

void apply_look_options(const LookOptions& wanted, Snapshot& input) {
  ViewSettings& view_settings = input.view_settings;
  Look& look = view_settings.look;
  if (wanted.colouring) view_settings.recolour(*wanted.colouring);
  if (!wanted.field.empty() && std::exchange(look.field, wanted.field) != wanted.field) look.range.reset();
  // A name that is wrong is refused before the run, and not after it. A checkpoint no longer has the fields
  // of its run's input.
  if (view_settings.chosen_colouring() == Colouring::field) {
    if (wanted.field.empty() && is_checkpoint(input)) {
      view_settings.recolour(Colouring::component);
    } else {
      static_cast<void>(fields_of(input).values(look.field));
    }
  }
  if (wanted.map) look.map = wanted.map;
  if (wanted.range) look.range = wanted.range;
  if ((wanted.map || wanted.range) && !has_colour_map(view_settings.chosen_colouring()))
    throw InputError(fmt::format("{} and {} are for a quantity; add {}, speed, mass or projected-density",
                                 option_name("colour_map"), option_name("colour_range"),
                                 option_name("colour_by", "density")));
  if (wanted.range && !is_valid_range(*wanted.range, view_settings.chosen_colouring()))
    throw InputError(option_name("colour_range") +
                     " must rise, and be above 0 unless it is of speeds or of a field");
  look.smoothing = wanted.smoothing.value_or(look.smoothing);
  look.slab = wanted.slab.value_or(look.slab);
  for (const ParticleType type : wanted.hidden) {
    for (std::uint8_t group = 0; group < group_count; ++group)
      look.components[Component{type, group}.index()].hidden = true;
  }
  if (!wanted.edge_on) return;
  const Particles sample = pick_particles(input, choose_landmarks(input));
  const Camera camera{.orientation = *wanted.edge_on ? edge_on(facing(sample)) : facing(sample)};
  view_settings.from = -camera.forward();
  view_settings.up = camera.up();
  view_settings.path.clear();
}

}  // namespace

bool leaves_devices_open(const Options& options) {
  return options.plan == WorkerPlan() && !options.all_devices;
}

Series series_of(const Setup& setup) {
  return {setup.series.size(), [paths = setup.series, reading = setup.reading](std::size_t index) {
            Snapshot snapshot = read_snapshot(paths.at(index), reading).snapshot;
            prepare_for_playing(snapshot);
            return snapshot;
          }};
}

void choose_devices(const Options& options, Cluster& cluster, Setup& setup) {
  try {
    setup.devices = list_devices();
  } catch (const std::runtime_error& error) {
    throw DeviceFault(error.what());
  }
  setup.plan = options.plan;
  if (options.all_devices) {
    for (const DeviceInfo& device : setup.devices) {
      if (device.unusable.empty()) setup.plan.devices.push_back(device.index);
    }
  }
  for (const std::size_t index : options.unlisted_sharing) {
    check_plan({{index}}, setup.devices.size());
    setup.devices[index].gl_sharing = true;
  }
  // All ranks take part, since some may have been given their devices.
  const std::vector<std::size_t> dealt = deal_devices(setup.devices, cluster);
  if (setup.plan.devices.empty()) setup.plan.devices = dealt;
  setup.plan.by_default = options.plan.devices.empty() && options.plan.shares.empty() && !options.all_devices;
  keep_own_shares(setup.plan, cluster);
  check_plan(setup.plan, setup.devices.size());
}

Setup choose_run(Options options, OpenedInput input, Cluster& cluster) {
  if (input.series().empty()) input.infer_box();
  if (const auto& step = options.times.time_step)
    options.preferences.time_step = step->step_in(units_of_run(options, input), option_name("dt"));
  Setup setup;
  setup.name = input.name();
  const std::optional<double>& given_constant = options.preferences.gravitational_constant;
  std::string obstacle = input.obstacle_to_evolving(
      given_constant ? given_constant : input.preferences().gravitational_constant);
  if (!input.series().empty()) {
    check_playing(options);
  } else if (!obstacle.empty() && options.is_window && only_shows(options)) {
    // The window shows a cosmological snapshot that cannot be evolved as standing still.
    input.play_alone();
  }
  setup.series = input.series();
  setup.reading = input.reading();
  const bool playing = !setup.series.empty();
  if (!playing && !options.only_forces) setup.schedule = schedule_of(options, input);
  setup.starts_paused =
      !playing && !input.is_generated() && !options.steps && !setup.schedule.until && !options.resume;
  Preferences wanted = playing ? Preferences() : wanted_physics(options, input.preferences());
  size_milky_way(wanted.external_forces.fields, input.units().physical);
  setup.untrusted = is_untrusted(options, wanted);
  if (setup.untrusted && !options.is_window) {
    throw InputError(
        fmt::format("{} carries a force, which is code that could do anything that you can. {} "
                    "shows it; to run it, {}",
                    setup.name, command_name("info"), switch_on("trust")));
  }
  adopt(wanted, setup.parameters);
  cluster.require_same(wanted_text(wanted, setup.parameters), "parameters");
  choose_devices(options, cluster, setup);
  const bool live_box = options.is_window && options.input == "cosmic-web" && !options.scene;
  if (!options.count && (options.input.empty() || live_box)) {
    const std::size_t count = interactive_count(wanted, setup);
    input.set_scene_count(cluster.roots(live_box ? interactive_lattice(count) : count));
  }
  move_few_bodies(options, input.count(), cluster, setup);
  const Hardware hardware = hardware_of(setup.plan, setup.devices, cluster);
  if (playing) {
    check_memory(input.count(), playback_footprint(), setup.plan, setup.devices, cluster);
  } else {
    check_fit(wanted, input, hardware, cluster, setup);
  }
  setup.source = input.source();
  const std::string inputs_physics = input.physics_fingerprint();
  const bool generated = input.is_generated();
  Loaded loaded = std::move(input).take();
  setup.input = std::move(loaded.snapshot);
  setup.first_step = step_of(setup.input);
  setup.files = std::move(loaded.files);
  setup.notes = std::move(loaded.notes);
  if (playing) {
    check_range(setup.input, choose_units(setup.input, setup.input.gravitational_constant, 0));
    // The snapshots of a whole box look as its run does.
    setup.input.periodic =
        setup.input.cosmology && obstacle.empty() && setup.input.cosmology->conventions.length.a == 1;
    if (setup.input.periodic) choose_box_view(options.look, setup.input);
    apply_look_options(options.look, setup.input);
    // The notes on the first file are about simulating it, so they do not apply.
    setup.notes.clear();
    if (setup.series.size() == 1)
      setup.notes.emplace_back(fmt::format(
          "it stands still, since {}. Or start with {} to simulate it with no box and no expansion", obstacle,
          option_name("isolated")));
    return setup;
  }
  if (generated && setup.input.cosmology)
    obstacle = comoving_obstacle(setup.input,
                                 wanted.gravitational_constant.value_or(setup.input.gravitational_constant));
  prepare_comoving(options, obstacle, setup);
  const bool only_shown = setup.input.cosmology && !setup.input.periodic;
  choose_physics({wanted, setup.input.gravitational_constant, !options.only_forces && !only_shown}, hardware,
                 setup);
  check_tolerance_is_used(options, setup.parameters);
  if (options.is_hosted)
    setup.backwards = runs_backwards(setup.input);
  else
    choose_direction(options, setup);
  // A snapshot that takes no step is drawn whole, as any other is.
  if (setup.input.periodic && !is_checkpoint(setup.input) &&
      (options.steps != 0 || setup.input.linear_spectrum))
    choose_box_view(options.look, setup.input);
  apply_look_options(options.look, setup.input);
  // A snapshot that is only drawn or written belongs to no run.
  if (only_shown) {
    setup.input.lineage.clear();
  } else {
    note_treatment(setup);
    extend_lineage(inputs_physics, setup);
  }
  if (const Look& look = setup.input.view_settings.look;
      setup.input.ranks().all(std::ranges::all_of(setup.input.particles, [&](const Particle& particle) {
        return look.of(particle.component.index()).hidden;
      })))
    setup.notes.emplace_back("all of its particles are hidden");
  return setup;
}

}  // namespace polyglow
