#include "compute/settings/automatic/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/settings/automatic/box_choice.hpp"
#include "compute/settings/automatic/softening_choice.hpp"
#include "compute/settings/automatic/step_choice.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/setting_table.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

/// Sets what is given, and marks the rest as automatic.
Parameters with_request(const Request& request, Parameters parameters) {
  const Preferences& wanted = request.wanted;
  parameters.gravitational_constant = request.gravitational_constant;
  parameters.type_softenings = {};
  parameters.own_softenings = false;
  adopt(wanted, parameters);
  for (const Setting& setting : setting_table()) {
    if (setting.automatic_bit) setting.member.set_automatic(parameters, !setting.member.get_wanted(wanted));
  }
  if (wanted.softening) {
    parameters.chosen_softenings = {};
    parameters.automatic.inputs_softening = false;
  }
  return parameters;
}

bool all_have_softenings(const Snapshot& system, const Parameters& parameters) {
  return parameters.own_softenings && !system.softenings.empty() &&
         system.ranks().all(std::ranges::all_of(system.softenings, [](double own) { return own > 0; }));
}

/// Whether Hermite is given, or nothing that is given rules it out.
bool allows_hermite(const Parameters& parameters) {
  const Automatic& automatic = parameters.automatic;
  if (!automatic.integrator) return parameters.integrator == IntegratorKind::hermite;
  return automatic.block_steps && automatic.time_step && !parameters.external_forces.nozzle &&
         (automatic.solver || traits_of(parameters.solver).jerks);
}

/// Which of the automatic settings complete() chooses. It always chooses an automatic solver.
struct Scope {
  bool softenings = true;
  bool steps = true;
};

/// Chooses what is marked as automatic, except for a softening that was taken from the input.
Parameters complete(Parameters parameters, Scope scope, const Snapshot& system, const Hardware& hardware,
                    const Survey* known = nullptr) {
  Automatic& automatic = parameters.automatic;
  if (automatic.integrator) parameters.integrator = IntegratorKind::leapfrog;
  if (automatic.block_steps) parameters.block_steps = false;
  if (automatic.step_tolerance) parameters.step_tolerance = Parameters().step_tolerance;
  if (automatic.precision) parameters.precision = Precision::fp32;
  if (automatic.solver) parameters.solver = SolverKind::direct;
  size_milky_way(parameters.external_forces.fields, system.units);
  parameters.box = box_of(system, parameters.gravitational_constant);
  check_parameters(parameters);
  const bool periodic = parameters.box.periodic();

  const bool open = scope.softenings && automatic.softening && !automatic.inputs_softening;
  // Only Hermite follows unsoftened encounters. Without it, particles that could be either point masses or
  // samples of a smooth system are treated as samples, and so are softened.
  const auto unknown =
      open && !allows_hermite(parameters) ? Survey::Unknown::samples : Survey::Unknown::point_masses;
  if (unknown == Survey::Unknown::samples) known = nullptr;
  std::optional<Survey> found;
  const SurveyOnDemand survey = [&]() -> const Survey& {
    if (known == nullptr) known = &found.emplace(system, parameters.gravitational_constant, unknown);
    return *known;
  };
  if (open) {
    parameters.softening = 0;
    parameters.chosen_softenings = {};
    automatic.softening_reason = "the particles do not pull each other";
    if (periodic) {
      choose_box_softenings(system, parameters);
    } else if (parameters.self_gravity) {
      choose_softenings(survey(), system.softenings, parameters);
    }
  }
  if (scope.steps) {
    periodic ? choose_box_steps(system, parameters) : choose_steps(system, survey, hardware, parameters);
  } else if (automatic.time_step) {
    parameters.time_step = 1;
  }
  if (automatic.solver)
    parameters.solver = faster_solver(system.count(), parameters, hardware, count_massive(system));
  if (automatic.precision && hardware.fp64 && parameters.solver == SolverKind::direct &&
      box_needs_doubles(system, parameters))
    parameters.precision = Precision::fp64;
  check_parameters(parameters);
  return parameters;
}

}  // namespace

Parameters choose_parameters(const Request& request, const Snapshot& system, const Hardware& hardware,
                             const Survey* survey) {
  const Preferences& wanted = request.wanted;
  Parameters parameters = with_request(request, {});
  parameters.own_softenings =
      wanted.own_softenings.value_or(!wanted.softening && !system.softening) && !system.softenings.empty();
  parameters.kernel = wanted.kernel.value_or(wanted.softening ? SofteningKernel::plummer : system.kernel);
  if (!wanted.softening && (system.softening || all_have_softenings(system, parameters))) {
    parameters.softening = stated_softening(system).value_or(0);
    parameters.automatic.inputs_softening = true;
  } else if (system.periodic && !wanted.softening && !wanted.kernel) {
    // Plummer's kernel would weaken the force between neighbours, and so slow the growth of structure.
    parameters.kernel = SofteningKernel::spline;
  }
  return complete(std::move(parameters), {.steps = request.moves}, system, hardware, survey);
}

Parameters choose_again_lazily(Request request, const Parameters& previous,
                               const std::function<const Snapshot&()>& system, const Hardware& hardware) {
  Preferences& wanted = request.wanted;
  // A step that is given to a run with adaptive steps is its longest, and does not ask for shared steps.
  if (wanted.time_step && previous.adaptive() && wanted.block_steps != false) {
    const bool has_jerks = !wanted.solver || traits_of(*wanted.solver).jerks;
    if (!wanted.block_steps && has_jerks && !wanted.external_forces.nozzle)
      wanted.integrator = wanted.integrator.value_or(previous.integrator);
    if (!wanted.integrator || !traits_of(*wanted.integrator).always_adaptive) wanted.block_steps = true;
  }
  Parameters parameters = with_request(request, previous);
  // Shared steps have no use for a tolerance, so there is nothing to choose if it becomes automatic.
  Parameters before = previous;
  if (!previous.adaptive()) before.automatic.step_tolerance = true;
  const auto became_automatic = [&](const Setting& setting) {
    return setting.member.is_automatic(parameters) && !setting.member.is_automatic(before);
  };
  const bool keeps_choices = same_forces(previous, parameters) &&
                             std::ranges::none_of(setting_table(), became_automatic) &&
                             (parameters.adaptive() || (!wanted.step_tolerance)) &&
                             !(wanted.block_steps == false && parameters.adaptive()) &&
                             (hardware.fp64 || parameters.precision == Precision::fp32);
  // Softenings are part of the model. They are kept unless something that they were chosen from has changed.
  const bool softenings = (parameters.automatic.softening && !previous.automatic.softening) ||
                          (previous.integrator == IntegratorKind::hermite && !allows_hermite(parameters)) ||
                          parameters.gravitational_constant != previous.gravitational_constant ||
                          parameters.self_gravity != previous.self_gravity ||
                          parameters.own_softenings != previous.own_softenings ||
                          parameters.type_softenings != previous.type_softenings;
  if (!keeps_choices) return complete(std::move(parameters), {softenings, request.moves}, system(), hardware);
  check_parameters(parameters);
  return parameters;
}

Parameters choose_for_other_particles(const Parameters& previous, const Snapshot& system,
                                      const Hardware& hardware) {
  Parameters fresh = complete(previous, {}, system, hardware);
  Parameters alike = fresh;
  const auto take_if_near = [&](double Parameters::*value) {
    if (fresh.*value <= 2 * (previous.*value) && previous.*value <= 2 * (fresh.*value))
      alike.*value = previous.*value;
  };
  take_if_near(&Parameters::softening);
  take_if_near(&Parameters::time_step);
  alike.automatic = previous.automatic;
  return alike == previous ? previous : fresh;
}

std::vector<std::string> choice_lines(const Parameters& parameters) {
  const Parameters& p = parameters;
  const Automatic& automatic = p.automatic;
  std::vector<std::string> lines;
  const auto add = [&](bool chosen, const std::string& what, std::string_view reason) {
    if (chosen)
      lines.push_back(
          fmt::format("{}: {}", what, reason.empty() ? "as in the run that wrote the input" : reason));
  };
  if (automatic.inputs_softening) {
    add(true, "softening", "the input's own");
  } else {
    const SharedList& list = p.chosen_softenings;
    add(automatic.softening,
        list.empty() ? fmt::format("softening {:.3g}", p.softening)
                     : fmt::format("softening {:.3g} to {:.3g}", list.least(), list.most()),
        automatic.softening_reason);
  }
  const IntegratorTraits& integrator = traits_of(p.integrator);
  std::string scheme(integrator.title);
  if (!integrator.always_adaptive) scheme += p.block_steps ? " with block steps" : " with a shared step";
  add(automatic.integrator || (automatic.block_steps && !integrator.always_adaptive), scheme,
      automatic.scheme_reason);
  add(automatic.time_step, fmt::format("{} {}", p.adaptive() ? "longest step" : "step", p.time_step),
      automatic.step_reason);
  add(automatic.step_tolerance && p.adaptive(), fmt::format("step tolerance {}", p.step_tolerance),
      automatic.tolerance_reason);
  const bool doubles = p.precision == Precision::fp64;
  add(automatic.precision, doubles ? "double precision" : "single precision",
      !doubles           ? "it extends itself wherever rounding would matter"
      : p.box.comoving() ? "the forces in so young a box nearly cancel"
                         : "it costs little for so few bodies");
  return lines;
}

}  // namespace polyglow
