#include "app/hosted/hosted_run.hpp"

#include <fmt/format.h>

#include "app/engine/workers/placement/device_choice.hpp"
#include "app/setup/wanted_physics.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/run/digest.hpp"
#include "compute/particles/host_state.hpp"
#include "compute/settings/fingerprint.hpp"
#include "compute/settings/preferences.hpp"

namespace polyglow {

HostedRun::HostedRun(const Options& options, Setup setup)
    : options_(options),
      notes_(setup.notes),
      devices_(setup.devices),
      schedule_(setup.schedule),
      units_(setup.input.units),
      cosmology_(setup.input.cosmology),
      softenings_(setup.input.softenings),
      files_(setup.files, is_checkpoint(setup.input)),
      pictures_(setup.devices[setup.plan.devices.front()], setup.input) {
  // Particles that come later may have softenings, though these have none.
  if (softenings_.empty() && !setup.input.restart && !options.preferences.softening)
    setup.parameters.own_softenings = true;
  simulation_ = std::make_unique<Simulation>(std::move(setup.input), setup.parameters, devices_, setup.plan);
}

std::vector<std::string> HostedRun::warnings() const {
  std::vector<std::string> all;
  for (const Incident& incident : simulation_->incidents()) all.push_back(incident.words());
  for (const ErrorWarning& warning : simulation_->errors().warnings()) all.push_back(warning.words);
  return all;
}

bool HostedRun::advance_towards(double end, const std::stop_token& stop) {
  if (!std::isfinite(end)) throw InputError(fmt::format("the time to run until must be finite, not {}", end));
  simulation_->head_for(end);
  if (simulation_->advance_towards(end, SIZE_MAX, stop) > 0) return true;
  simulation_->check_errors(stop);
  return false;
}

bool HostedRun::find_forces_at(std::span<const double> targets, const ForceArrays& out,
                               const std::stop_token& stop) {
  if (simulation_->parameters().box.periodic())
    throw InputError(
        "a periodic box gives the gravity at its particles alone; add the targets as particles with no mass");
  const Snapshot now = simulation_->capture().value().snapshot();
  std::vector<double> masses;
  std::vector<double> positions;
  for (const Particle& particle : now.particles) {
    masses.push_back(particle.mass);
    positions.insert(positions.end(), {particle.position.x, particle.position.y, particle.position.z});
  }
  Preferences wanted = preferences_for(simulation_->parameters());
  wanted.softening = now.softening;
  wanted.precision = simulation_->parameters().precision;
  if (!gravity_) gravity_.emplace(options_);
  return gravity_->find(
      {masses, positions, now.softening ? std::span<const double>() : now.softenings, targets}, wanted, out,
      stop);
}

void HostedRun::replace(Snapshot input) {
  if (simulation_->parameters().box.periodic())
    throw InputError("the particles of a periodic box cannot be replaced; make a new simulation");
  check_range(input, choose_units(input, simulation_->parameters()));
  input.view_settings = pictures_.view_settings();
  input.units = units();
  input.gravitational_constant = simulation_->parameters().gravitational_constant;
  // It is another run from here on.
  input.lineage = {{0, input_digest(input, ""), digest_of(fingerprint(simulation_->parameters()))}};
  std::vector<double> softenings = input.softenings;
  if (leaves_devices_open(options_)) {
    const auto few = device_for_few(input.particles.size(), devices_);
    const WorkerPlan plan{few ? std::vector{*few} : default_devices(devices_)};
    if (few != device_for_few(simulation_->count(), devices_)) simulation_->deploy(plan);
  }
  simulation_->replace(std::move(input));
  softenings_ = std::move(softenings);
}

void HostedRun::retune(Options options) {
  if (options.times.time_step)
    options.preferences.time_step = options.times.time_step->step_in(input_units(), option_name("dt"));
  const Parameters& old = simulation_->parameters();
  Preferences wanted = wanted_physics(options, preferences_for(old));
  // Each type's softening is a key of its own, so those that are not given stay.
  for (std::size_t type = 0; type < type_count && !options.preferences.softening; ++type) {
    auto& length = wanted.type_softenings.value().at(type);
    if (!length) length = old.type_softenings.at(type);
  }
  simulation_->change({wanted, old.gravitational_constant});
}

void HostedRun::set_force_parameter(const std::string& name, double value) {
  std::optional<UserForce> force = simulation_->parameters().external_forces.force;
  if (!force || std::ranges::find(force->parameters, name, &ForceParameter::name) == force->parameters.end())
    throw InputError(fmt::format("there is no parameter '{}'; name it in [force.parameters]", name));
  if (!std::isfinite(value)) throw InputError(fmt::format("{} must be finite", name));
  polyglow::set_force_parameter(force, make_force_parameter(name, value), false);
  simulation_->set_force(*force);
}

void HostedRun::clear_external_forces() {
  const Parameters& parameters = simulation_->parameters();
  Request request{preferences_for(parameters), parameters.gravitational_constant};
  request.wanted.external_forces = {};
  simulation_->change(request);
}

}  // namespace polyglow
