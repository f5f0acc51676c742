#pragma once

#include "app/hosted/hosted_files.hpp"
#include "app/hosted/hosted_gravity.hpp"
#include "app/hosted/hosted_pictures.hpp"

namespace polyglow {

/// A run as the library and Python use it. It is made, used and destroyed on one thread.
class HostedRun {
 public:
  HostedRun(const Options& options, OpenedInput input)
      : HostedRun(options, choose_run(options, std::move(input), single_process())) {}

  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] HostedPictures& pictures() { return pictures_; }
  [[nodiscard]] HostedFiles& files() { return files_; }
  /// Returns what was assumed about the input.
  [[nodiscard]] const std::vector<std::string>& input_notes() const { return notes_; }
  /// Returns which workers have failed, and any errors beyond 1% under steps that were given.
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// Returns the options that the run started with.
  [[nodiscard]] const Options& options() const { return options_; }
  /// Returns the end and the times of snapshots that its scene gives.
  [[nodiscard]] const RunSchedule& schedule() const { return schedule_; }
  [[nodiscard]] const std::vector<double>& softenings() const { return softenings_; }
  /// Returns the physical units, unless it has none or G no longer suits them.
  [[nodiscard]] std::optional<PhysicalUnits> units() const {
    return units_under(units_, simulation_->parameters().gravitational_constant);
  }
  /// Its cosmology has the redshift of the start.
  [[nodiscard]] InputUnits input_units() const { return {units(), cosmology_}; }

  /// Takes one batch of steps towards a time, and checks the errors once it is there. Returns false when it
  /// has arrived or was stopped.
  bool advance_towards(double end, const std::stop_token& stop);
  /// Finds the gravity of the present particles at some points, without the external forces. Returns false if
  /// stopped.
  bool find_forces_at(std::span<const double> targets, const ForceArrays& out, const std::stop_token& stop);

  void replace(Snapshot input);
  /// Goes on with the physics that the options set, and keeps the rest.
  void retune(Options options);
  void set_force_parameter(const std::string& name, double value);
  /// Goes on with no fields, obstacles, nozzle or force.
  void clear_external_forces();

 private:
  HostedRun(const Options& options, Setup setup);

  Options options_;
  std::vector<std::string> notes_;
  std::vector<DeviceInfo> devices_;
  RunSchedule schedule_;
  std::optional<PhysicalUnits> units_;
  std::optional<Cosmology> cosmology_;
  std::vector<double> softenings_;
  HostedFiles files_;
  HostedPictures pictures_;  ///< It must outlive the simulation.
  std::optional<HostedGravity> gravity_;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace polyglow
