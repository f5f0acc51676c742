#include "app/library/hosted_run.hpp"

#include <fmt/format.h>

#include <typeinfo>

#include "app/engine/workers/placement/device_choice.hpp"
#include "app/library/public_errors.hpp"
#include "app/setup/wanted_physics.hpp"
#include "compute/model/input_error.hpp"
#include "compute/particles/host_state.hpp"
#include "compute/settings/preferences.hpp"

namespace polyglow {
namespace {

/// The renderer reports a failure of the OpenGL driver as a plain std::runtime_error. This makes it a
/// DeviceFault, and lets every more specific exception pass.
template <typename Draw>
auto with_gl_faults(const Draw& draw) try {
  return draw();
} catch (const std::runtime_error& error) {
  if (typeid(error) != typeid(std::runtime_error)) throw;
  throw DeviceFault(error.what());
}

}  // namespace

HostedRun::HostedRun(const Options& options, OpenedInput input) : options_(options) {
  Setup setup = choose_run(options, std::move(input), single_process());
  notes_ = setup.notes;
  devices_ = setup.devices;
  view_settings_ = setup.input.view_settings;
  softenings_ = setup.input.softenings;
  // Particles that come later may have softenings, though these have none.
  if (softenings_.empty() && !setup.input.restart && !options.preferences.softening)
    setup.parameters.own_softenings = true;
  simulation_ = std::make_unique<Simulation>(std::move(setup.input), setup.parameters, devices_, setup.plan);
}

std::vector<std::string> HostedRun::notes() const {
  std::vector<std::string> all = notes_;
  for (const Incident& incident : simulation_->incidents()) all.push_back(incident.words());
  for (const ErrorWarning& warning : simulation_->errors().warnings()) all.push_back(warning.words);
  for (std::string& note : all) note = spell_for_library(note);
  return all;
}

void HostedRun::replace(Snapshot input) {
  check_range(input, choose_units(input, simulation_->parameters()));
  input.view_settings = view_settings_;
  std::vector<double> softenings = input.softenings;
  if (leaves_devices_open(options_)) {
    const auto few = device_for_few(input.particles.size(), devices_);
    const WorkerPlan plan{few ? std::vector{*few} : default_devices(devices_)};
    if (few != device_for_few(simulation_->count(), devices_)) simulation_->deploy(plan);
  }
  simulation_->replace(std::move(input));
  softenings_ = std::move(softenings);
}

void HostedRun::retune(const Options& options) {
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

Image HostedRun::render(const ViewSettings& view_settings, int width, int height) {
  if (!offscreen_) {
    auto offscreen = with_gl_faults([&] {
      return make_kept_if_hung<Offscreen>(std::nullopt, devices_[simulation_->plan().devices.front()]);
    });
    simulation_->attach(offscreen->screen());
    offscreen_ = std::move(offscreen);
  }
  // The picture uses the solver's smoothing lengths, which come with the forces.
  if (traits_of(simulation_->parameters().solver).smoothing_lengths) simulation_->measure();
  View view = view_from(*simulation_, view_settings, width, height);
  return with_gl_faults([&] {
    if (view.colouring == Colouring::projected_density && !view.look.range)
      view.look.range = fit_range(offscreen_->project(*simulation_, view));
    return Image{width, height, read_pixels(offscreen_->render(*simulation_, view, view_settings.exposure))};
  });
}

}  // namespace polyglow
