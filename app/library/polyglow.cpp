#include "app/library/polyglow.hpp"

#include <fmt/format.h>

#include "app/library/engine_thread.hpp"
#include "app/library/hosted_run.hpp"
#include "app/library/public_errors.hpp"
#include "app/library/translation.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/preferences.hpp"

namespace polyglow::v1 {
namespace {

using Engine = polyglow::Simulation;

/// Runs the work, and rethrows its exceptions as those of the public header.
template <typename Work>
auto translated(const Work& work) try {
  return work();
} catch (const std::exception&) {
  throw_public_error();
}

}  // namespace

/// A run, and the thread on which all of its work is done.
class Simulation::Inside {
 public:
  Inside(const Settings& settings, const std::string& name,
         const std::function<OpenedInput(const Options&)>& open) {
    thread_.call([&] {
      translated([&] {
        Options options = options_from(settings);
        options.input = name;
        run_.emplace(options, open(options));
      });
    });
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside() {
    thread_.call([&] { run_.reset(); });
  }

  void change(const std::function<void(HostedRun&)>& work) {
    thread_.call([&] { translated([&] { work(*run_); }); });
  }

  template <typename Work>
  auto ask(const Work& work) {
    std::invoke_result_t<Work, HostedRun&> answer{};
    change([&](HostedRun& run) { answer = work(run); });
    return answer;
  }

 private:
  std::optional<HostedRun> run_;
  EngineThread thread_;
};

Simulation::Simulation(std::unique_ptr<Inside> inside) : inside_(std::move(inside)) {}

Simulation::Simulation(std::span<const Particle> particles, const Settings& settings)
    : Simulation(std::make_unique<Inside>(settings, "the particles", [&](const Options& options) {
        return OpenedInput(options.input, snapshot_from(particles, 0));
      })) {}

Simulation::Simulation(std::span<const double> masses, std::span<const double> positions,
                       std::span<const double> velocities, const Settings& settings)
    : Simulation(translated([&] { return particles_from(masses, positions, velocities); }), settings) {}

Simulation Simulation::open(const std::filesystem::path& input, const Settings& settings) {
  if (input.empty()) throw InputError("the input has no name; give a file or a built-in scene");
  return Simulation(std::make_unique<Inside>(settings, input.string(),
                                             [](const Options& options) { return OpenedInput(options); }));
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

Simulation::Inside& Simulation::inside() const {
  if (!inside_) throw Error("the simulation has been moved from; use the one that took it");
  return *inside_;
}

bool Simulation::step(std::uint64_t count, const std::stop_token& stop) {
  return inside().ask([&](HostedRun& run) {
    for (std::size_t taken = 1; count > 0 && taken > 0; count -= taken)
      taken = run.simulation().advance(count, stop);
    return count == 0;
  });
}

bool Simulation::run_until(double time, const std::stop_token& stop) {
  return inside().ask([&](HostedRun& run) {
    Engine& engine = run.simulation();
    if (!std::isfinite(time) || time < engine.time())
      throw polyglow::InputError(
          fmt::format("the clock is at {}; give a finite time from there on, not {}", engine.time(), time));
    while (engine.advance_towards(time, SIZE_MAX, stop) > 0) {
    }
    engine.check_errors(stop);
    return engine.time() >= time || !stop.stop_requested();
  });
}

std::size_t Simulation::size() const {
  return inside().ask([](HostedRun& run) { return run.simulation().count(); });
}

double Simulation::time() const {
  return inside().ask([](HostedRun& run) { return run.simulation().time(); });
}

std::uint64_t Simulation::steps() const {
  return inside().ask([](HostedRun& run) { return run.simulation().step(); });
}

Settings Simulation::settings() const {
  return inside().ask([](HostedRun& run) {
    const Parameters& parameters = run.simulation().parameters();
    Settings settings = public_settings(parameters, run.simulation().plan());
    if ((parameters.own_softenings && !run.softenings().empty()) ||
        parameters.type_softenings != TypeSoftenings() || !parameters.chosen_softenings.empty())
      settings.softening.reset();
    settings.count = run.options().count;
    settings.seed = run.options().seed;
    return settings;
  });
}

std::vector<std::string> Simulation::choices() const {
  return inside().ask([](HostedRun& run) { return choice_lines(run.simulation().parameters()); });
}

std::vector<std::string> Simulation::notes() const {
  return inside().ask([](const HostedRun& run) { return run.notes(); });
}

std::vector<Particle> Simulation::particles() const {
  return inside().ask(
      [](HostedRun& run) { return public_particles(run.simulation().particles(), run.softenings()); });
}

std::vector<Force> Simulation::forces() const {
  return inside().ask([](HostedRun& run) {
    std::vector<Force> forces;
    forces.reserve(run.simulation().count());
    for (const polyglow::Force& force : run.simulation().forces())
      forces.push_back({public_vector(force.acceleration), force.potential});
    return forces;
  });
}

Totals Simulation::totals() const {
  return inside().ask([](HostedRun& run) {
    const polyglow::Totals totals = run.simulation().measure().value();
    return Totals{totals.kinetic, totals.potential, public_vector(totals.momentum)};
  });
}

Image Simulation::render(const View& view) {
  return inside().ask([&](HostedRun& run) {
    return Image{view.width, view.height,
                 run.render(view_settings_from(view, run.view_settings()), view.width, view.height).pixels};
  });
}

void Simulation::set_particles(std::span<const Particle> particles, double time) {
  inside().change([&](HostedRun& run) { run.replace(snapshot_from(particles, time)); });
}

void Simulation::set_physics(const std::string& tables) {
  inside().change([&](HostedRun& run) { run.retune(options_from({.physics = tables})); });
}

void Simulation::set_parameter(const std::string& name, double value) {
  inside().change([&](HostedRun& run) { run.set_force_parameter(name, value); });
}

void Simulation::clear_surroundings() {
  inside().change([](HostedRun& run) {
    const Parameters& parameters = run.simulation().parameters();
    Request request{preferences_for(parameters), parameters.gravitational_constant};
    request.wanted.external_forces = {};
    run.simulation().change(request);
  });
}

std::vector<Device> list_devices() {
  std::vector<Device> devices;
  // Drivers start threads here, which would otherwise inherit the caller's rounding mode and floating-point
  // traps.
  EngineThread().call([&] {
    for (const DeviceInfo& own : translated(take_inventory).devices)
      devices.push_back(
          {own.index, own.name, own.platform, own.type == DeviceType::gpu, own.memory_bytes, own.fp64});
  });
  return devices;
}

void write_png(const std::filesystem::path& path, const Image& image) {
  if (image.width < 1 || image.height < 1 ||
      image.pixels.size() !=
          3 * static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height))
    throw InputError("an image needs three bytes for each of its pixels, and at least one pixel");
  translated([&] { polyglow::write_png(path, {image.width, image.height, image.pixels}); });
}

std::string version() {
  return POLYGLOW_VERSION;
}

}  // namespace polyglow::v1
