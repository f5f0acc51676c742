#include "app/cli/setup.hpp"

#include <fmt/format.h>

#include "app/cli/input.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/resuming.hpp"
#include "app/io/trust.hpp"
#include "compute/model/softening.hpp"
#include "compute/settings/choice.hpp"
#include "platform/console.hpp"

namespace polyglow {
namespace {

void print_physics(const Setup& setup, bool only_forces) {
  const Parameters& parameters = setup.parameters;
  const SofteningRange range = softening_range(setup.input, parameters);
  std::string words = fmt::format("{} particles, G = {}, softening = {}{}, dt = {}, {} solver",
                                  setup.input.particles.size(), parameters.gravitational_constant,
                                  range.varied() ? fmt::format("{:.3g} to {:.3g}", range.least, range.most)
                                                 : fmt::format("{}", range.most),
                                  parameters.kernel == SofteningKernel::spline ? " (spline)" : "",
                                  parameters.time_step, name_of(parameters.solver));
  if (parameters.adaptive())
    words += fmt::format(", {} with block steps of tolerance {}", name_of(parameters.integrator),
                         parameters.step_tolerance);
  if (!parameters.self_gravity) words += ", no self-gravity";
  for (const ExternalField& field : parameters.surroundings.fields)
    words += fmt::format(", {} field", name_of(field.model));
  if (const auto& force = parameters.surroundings.force)
    words += force->file.empty() ? ", a force of its own" : ", the force in " + visible_text(force->file);
  print_message("{}: {}\n", setup.name, words);
  if (only_forces) return;
  for (const std::string& line : choice_lines(parameters)) print_message("  {}\n", line);
  if (!setup.device_choice.empty()) print_message("  {}\n", setup.device_choice);
}

}  // namespace

void remember_force(const Parameters& parameters) {
  if (!parameters.surroundings.force) return;
  if (const std::string trouble = remember_trusted(*parameters.surroundings.force); !trouble.empty())
    print_message("note: {}\n", trouble);
}

Setup set_up(const Options& options, Cluster& cluster) {
  if (cluster.leads()) check_outputs(options);
  // A bad file is reported before any trouble with drivers, and a scene that cannot fit before it is made.
  RunStart start = open_run_start(options, cluster);
  if (cluster.leads() && !options.force.empty())
    check_inputs_are_safe(options, std::array{std::filesystem::path(options.force)});
  Setup setup = choose_run(options, std::move(start.input), cluster);
  setup.first_step = start.first_step;
  if (!setup.untrusted) remember_force(setup.parameters);
  if (!setup.series.empty()) {
    print_message("{}: {} snapshots, from '{}' to '{}'\n", setup.name, setup.series.size(),
                  setup.series.front().string(), setup.series.back().string());
  } else if (cluster.leads()) {
    print_physics(setup, options.only_forces);
    print_notes(setup.name, setup.notes);
  }
  return setup;
}

}  // namespace polyglow
