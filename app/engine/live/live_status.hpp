#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/engine/live/history.hpp"
#include "app/engine/live/rewind/rewind_status.hpp"
#include "app/engine/run/error_control.hpp"

namespace polyglow {

/// The answer to LiveRun::seek_to().
struct Arrival {
  std::uint64_t number = 0;  ///< What seek_to() returned.
  double progress = 0;
  std::optional<double> lead;  ///< There is none if the position cannot be reached.
  bool operator==(const Arrival&) const = default;
};

/// The answer to LiveRun::point().
struct Pointed {
  std::uint64_t number = 0;  ///< What point() returned.
  std::optional<glm::dvec3> position;
  bool operator==(const Pointed&) const = default;
};

/// A copy of all that a window shows of a live run, apart from its picture.
struct LiveStatus {
  std::size_t count = 0;
  double time = 0;
  double progress = 0;  ///< The position, as LiveRun::seek_to() counts it.
  bool paused = false;
  bool deploying = true;  ///< Workers are starting, or taking other settings.
  bool failed = false;    ///< The run has ended, and LiveRun::finish() throws the cause.
  WorkerPlan plan;
  std::vector<WorkerReport> workers;
  std::string notice;          ///< Why the last change of workers was refused, or empty.
  std::string trouble{};       ///< Why the last request failed, or empty.
  std::uint64_t troubles = 0;  ///< How many requests have failed.
  Arrival arrival{};
  Pointed pointed{};

  glm::dquat orientation{1, 0, 0, 0};  ///< The direction of the first view.
  /// Recent positions for the camera to frame. It is null until the workers have started.
  std::shared_ptr<const std::vector<glm::dvec3>> landmarks;
  std::shared_ptr<const Readings> sample{};  ///< The landmarks' particles, from the same instant.

  // These describe a simulation.
  Parameters parameters{};
  std::uint64_t step = 0;
  double steps_per_second = 0;  ///< By the wall clock when it last ran, with drawing included.
  double particle_steps = 0;    ///< The steps of single particles in a recent step of the system.
  std::size_t sources = 0;      ///< The particles that attract others.
  std::optional<Totals> initial_totals;
  std::optional<Totals> totals;              ///< The latest that were measured.
  std::optional<double> force_error;         ///< The latest that was measured.
  std::optional<double> box_energy_error{};  ///< The result of a periodic box's latest check.
  std::shared_ptr<const History> history{};
  std::vector<ErrorWarning> warnings{};
  std::string overflow{};             ///< Why the run paused at an earlier step, or empty.
  std::uint64_t force_reloads = 0;    ///< How often the file of the user's force has been saved.
  std::string force_compile_error{};  ///< Why its last version is not in use, or empty.

  RewindStatus rewind{};

  // These describe a series of snapshots.
  bool playing = false;
  double playhead = 0;
  bool unreadable = false;  ///< The snapshot at the playhead cannot be read, so the picture shows another.

  bool operator==(const LiveStatus&) const = default;
};

}  // namespace polyglow
