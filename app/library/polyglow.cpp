#include "app/library/polyglow.hpp"

#include <fmt/format.h>

#include "app/hosted/engine_thread.hpp"
#include "app/hosted/hosted_run.hpp"
#include "app/library/public_errors.hpp"
#include "app/library/settings_translation.hpp"
#include "app/library/translation.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow::v1 {

/// A run, and the thread on which all of its work is done.
class Simulation::Inside {
 public:
  Inside(const Settings& settings, const std::string& name,
         const std::function<OpenedInput(const Options&)>& open)
      : run_([&](std::optional<HostedRun>& run) {
          translated([&] {
            Options options = options_from(settings);
            options.input = name;
            run.emplace(options, open(options));
          });
        }) {}

  template <typename Work>
  auto ask(const Work& work) {
    return translated([&] { return run_.call(work); });
  }

 private:
  OnThread<HostedRun> run_;
};

Simulation::Simulation(std::unique_ptr<Inside> inside) : inside_(std::move(inside)) {}

Simulation::Simulation(std::span<const Particle> particles, const Settings& settings)
    : Simulation(std::make_unique<Inside>(settings, "the particles", [&](const Options& options) {
        return OpenedInput(options.input, with_units(snapshot_from(particles, 0), settings.units),
                           options.box);
      })) {}

Simulation::Simulation(std::span<const double> masses, std::span<const double> positions,
                       std::span<const double> velocities, const Settings& settings)
    : Simulation(translated([&] { return particles_from(masses, positions, velocities); }), settings) {}

Simulation Simulation::open(const std::filesystem::path& input, const Settings& settings) {
  if (settings.units)
    throw InputError("units are for given particles, and an input states its own; leave them out");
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
    if (count > 0) run.simulation().set_backwards(false);
    for (std::size_t taken = 1; count > 0 && taken > 0; count -= taken)
      taken = run.simulation().advance(count, stop);
    return count == 0;
  });
}

bool Simulation::run_until(double time, const std::stop_token& stop) {
  return inside().ask([&](HostedRun& run) {
    while (run.advance_towards(time, stop)) {
    }
    return run.simulation().time() == time || !stop.stop_requested();
  });
}

bool Simulation::record(const std::filesystem::path& path, const Video& video, const View& view,
                        const std::stop_token& stop) {
  return inside().ask([&](HostedRun& run) {
    return run.pictures().record(run.simulation(),
                                 {path, video.until, video.frames, video.frames_per_second, video.overwrite},
                                 picture_request(view), stop, {});
  });
}

double Simulation::time_of(std::string_view text) const {
  const std::optional<GivenTime> time = parse_time(text);
  if (!time) throw InputError(fmt::format("'{}' must be {}", text, time_words()));
  return inside().ask(
      [&](const HostedRun& run) { return time->in(run.input_units(), fmt::format("'{}'", text)); });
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
    const std::vector<double>& own = run.softenings();
    const bool all_own = parameters.own_softenings && !own.empty() && std::ranges::min(own) > 0;
    // Softenings that were chosen for each particle cannot be written as a setting. They are left open, and
    // the same particles get them again.
    if (all_own || !parameters.chosen_softenings.empty()) settings.softening.reset();
    if (all_own || own.empty()) settings.own_softenings.reset();
    settings.count = run.options().count;
    settings.seed = run.options().seed;
    return settings;
  });
}

std::vector<std::string> Simulation::choices() const {
  return inside().ask([](HostedRun& run) { return choice_lines(run.simulation().parameters()); });
}

std::vector<std::string> Simulation::notes() const {
  return inside().ask([](const HostedRun& run) {
    std::vector<std::string> all = run.input_notes();
    std::ranges::copy(run.warnings(), std::back_inserter(all));
    for (std::string& note : all) note = spell_for_library(note);
    return all;
  });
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

std::vector<Force> Simulation::forces_at(std::span<const Vector> targets) const {
  return inside().ask([&](HostedRun& run) {
    return public_forces(targets.size(),
                         [&](const ForceArrays& out) { run.find_forces_at(flattened(targets), out, {}); });
  });
}

Analysis Simulation::analyse(const Bins& bins) const {
  return inside().ask([&](HostedRun& run) {
    return public_analysis(run.simulation().analyse({bins.count, bins.edges}).value());
  });
}

std::vector<std::string> Simulation::save(const std::filesystem::path& path,
                                          const SaveOptions& options) const {
  return inside().ask([&](HostedRun& run) {
    std::vector<std::string> notes =
        run.files().save(run.simulation(), {path, options.format, options.potentials, options.accelerations});
    for (std::string& note : notes) note = spell_for_library(note);
    return notes;
  });
}

void Simulation::checkpoint(const std::filesystem::path& path, bool overwrite) const {
  inside().ask([&](HostedRun& run) { run.files().checkpoint(run.simulation(), path, overwrite); });
}

Image Simulation::render(const View& view) {
  return inside().ask([&](HostedRun& run) {
    return Image{view.width, view.height,
                 run.pictures().render(run.simulation(), picture_request(view)).pixels};
  });
}

void Simulation::kick(std::span<const Vector> changes) {
  std::vector<glm::dvec3> own(changes.size());
  std::ranges::transform(changes, own.begin(), own_vector);
  inside().ask([&](HostedRun& run) { run.simulation().kick(own); });
}

void Simulation::set_particles(std::span<const Particle> particles, double time) {
  inside().ask([&](HostedRun& run) { run.replace(snapshot_from(particles, time)); });
}

void Simulation::set_settings(const Settings& settings) {
  inside().ask([&](HostedRun& run) { run.retune(options_from(settings)); });
}

void Simulation::set_physics(const std::string& tables) {
  set_settings({.physics = tables});
}

void Simulation::set_parameter(const std::string& name, double value) {
  inside().ask([&](HostedRun& run) { run.set_force_parameter(name, value); });
}

void Simulation::clear_surroundings() {
  inside().ask([](HostedRun& run) { run.clear_external_forces(); });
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
