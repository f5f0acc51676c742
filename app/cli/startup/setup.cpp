#include "app/cli/startup/setup.hpp"

#include <fmt/format.h>

#include "app/cli/output/console.hpp"
#include "app/cli/output/notes.hpp"
#include "app/cli/results/output_files.hpp"
#include "app/cli/startup/resuming.hpp"
#include "app/io/user/trust.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/settings/automatic/choice.hpp"

namespace polyglow {
namespace {

void print_physics(const Setup& setup, SofteningRange range, bool only_forces) {
  const Parameters& parameters = setup.parameters;
  std::string words = fmt::format("{} particles, G = {}, softening = {}{}, dt = {}, {} solver",
                                  setup.input.count(), parameters.gravitational_constant,
                                  range.varied() ? fmt::format("{:.3g} to {:.3g}", range.least, range.most)
                                                 : fmt::format("{}", range.most),
                                  parameters.kernel == SofteningKernel::spline ? " (spline)" : "",
                                  parameters.time_step, name_of(parameters.solver));
  if (parameters.adaptive())
    words += fmt::format(", {} with block steps of tolerance {}", name_of(parameters.integrator),
                         parameters.step_tolerance);
  if (parameters.box.periodic()) words += fmt::format(", periodic box of side {:.6g}", parameters.box.side);
  if (const auto& cosmology = setup.input.cosmology)
    words += fmt::format(", comoving from z = {:.4g} with omega_matter = {:.4g} and omega_lambda = {:.4g}",
                         cosmology->redshift, cosmology->omega_matter, cosmology->omega_lambda);
  if (parameters.box.comoving() && parameters.softening_redshift > 0)
    words += fmt::format(", physical softening from z = {:.3g}", parameters.softening_redshift);
  if (!parameters.self_gravity) words += ", no self-gravity";
  for (const ExternalField& field : parameters.external_forces.fields)
    words += fmt::format(", {} field", name_of(field.model));
  if (const auto& force = parameters.external_forces.force)
    words += force->file.empty() ? ", a force of its own"
                                 : ", the force in " + printable(force->file, force->file.size());
  print_status("{}: {}\n", setup.name, words);
  if (only_forces) return;
  for (const std::string& line : choice_lines(parameters)) print_status("  {}\n", line);
  if (!setup.device_choice.empty()) print_status("  {}\n", setup.device_choice);
}

void note_missed_times(Setup& setup) {
  const Clock start{.time = setup.input.time, .backwards = setup.backwards};
  const std::optional<double>& end = setup.schedule.until;
  for (const double time : setup.schedule.series.at) {
    const bool behind = start.until(time) < 0 && setup.first_step == step_of(setup.input);
    if (behind || (end && start.until(time) > start.until(*end)))
      setup.notes.push_back(fmt::format("the run does not pass {}, so it has no snapshot there",
                                        setup.parameters.box.comoving()
                                            ? fmt::format("z = {:.6g}", redshift_at(time))
                                            : fmt::format("time {}", time)));
  }
}

/// An output that cannot hold the system is refused before the first step.
void print_conversions(const Options& options, const Setup& setup) {
  if (options.only_forces) return;
  const Snapshot& input = setup.input;
  const double constant = setup.parameters.gravitational_constant;
  Snapshot result{.particles = {},
                  .time = input.time,
                  .gravitational_constant = constant,
                  .units = constant == input.gravitational_constant ? input.units : std::nullopt,
                  .box_size = input.box_size,
                  .cosmology = input.cosmology};
  // The factors depend on the redshift. These are for the end of the run, if that is known.
  if (const auto& end = setup.schedule.until; end && setup.parameters.box.comoving()) {
    result.time = *end;
    result.cosmology.value().redshift = redshift_at(*end);
  }
  if (!options.output.empty())
    print_file_note(options.output, SnapshotOutput(options.output, options.writing).conversion(result));
  if (!options.series.empty())
    print_file_note(options.series, series_output(options, step_of(input)).conversion(result));
}

}  // namespace

void remember_force(const Parameters& parameters) {
  if (!parameters.external_forces.force) return;
  if (const std::string trouble = remember_trusted(*parameters.external_forces.force); !trouble.empty())
    print_status("note: {}\n", trouble);
}

Setup set_up(const Options& options, Cluster& cluster) {
  if (cluster.is_root()) check_outputs(options);
  // A bad file is reported before any trouble with drivers, and a scene that cannot fit before it is made.
  RunStart start = open_run_start(options, cluster);
  if (cluster.is_root() && !options.force.empty())
    check_inputs_are_safe(options, std::array{std::filesystem::path(options.force)});
  Setup setup = choose_run(options, std::move(start.input), cluster);
  setup.first_step = start.first_step;
  if (setup.first_step != step_of(setup.input) && setup.backwards != runs_backwards(setup.input)) {
    throw InputError(
        fmt::format("the checkpoint has reached time {}, which is past the end at {}; give another end, or "
                    "give the checkpoint as INPUT to turn round",
                    setup.input.time, setup.schedule.until.value()));
  }
  note_missed_times(setup);
  if (!setup.untrusted) remember_force(setup.parameters);
  const SofteningRange range = softening_range(setup.input, setup.parameters);
  if (!cluster.is_root()) return setup;
  print_conversions(options, setup);
  if (setup.series.size() > 1) {
    print_status("{}: {} snapshots, from '{}' to '{}'\n", setup.name, setup.series.size(),
                 setup.series.front().string(), setup.series.back().string());
  } else {
    if (!setup.input.cosmology || setup.input.periodic) print_physics(setup, range, options.only_forces);
    print_notes(setup.name, setup.notes);
  }
  return setup;
}

}  // namespace polyglow
