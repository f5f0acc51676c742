#pragma once

#include <deque>
#include <limits>
#include <thread>

#include "app/engine/simulation.hpp"
#include "compute/device/stopwatch.hpp"

namespace polyglow {

/// Where a run pauses by itself.
struct RunLimit {
  std::optional<std::uint64_t> steps;
  std::optional<double> time;
};

struct LiveStatus {
  std::size_t count = 0;
  SolverKind solver = SolverKind::direct;
  std::uint64_t step = 0;
  double time = 0;
  bool paused = false;
  bool deploying = true;
  double steps_per_second = 0;  ///< By the wall clock, drawing included, when last running.
  WorkerPlan plan;
  std::vector<WorkerReport> workers;
  std::optional<Totals> initial_totals;
  std::optional<Totals> totals;       ///< The latest measured.
  std::optional<double> force_error;  ///< Likewise.
  glm::dquat orientation{1, 0, 0, 0};
  std::shared_ptr<const std::vector<glm::dvec3>> landmarks;  ///< Recent; null until the workers have started.
  std::string notice;                                        ///< Why the last change of workers was refused.
  bool failed = false;                                       ///< finish() throws the cause.
  std::string overflow{};  ///< Why the run paused at an earlier step, or empty.

  bool operator==(const LiveStatus&) const = default;
};

/// Runs a simulation on a thread of its own, so that a window never waits for it. One other thread calls it,
/// and only finish() blocks. A command abandons a long step in progress.
class LiveRun {
 public:
  using Start = std::function<std::unique_ptr<Simulation>()>;

  /// The functions are called on the new thread: `after_steps` whenever the run has moved.
  LiveRun(
      Start start, RunLimit limit, bool paused, std::function<void()> on_change,
      std::function<void(Simulation&)> after_steps = [](Simulation&) {});
  ~LiveRun();

  void set_paused(bool paused);
  void step_once();
  void reset();
  void deploy(WorkerPlan plan);
  /// Infinity for no limit.
  void limit_rate(double steps_per_second);

  [[nodiscard]] LiveStatus status();
  /// Stops the thread, and hands over the simulation at its last whole step. Throws what the run threw.
  std::unique_ptr<Simulation> finish();

 private:
  using Command = std::function<void()>;
  void post(Command command, bool urgent);
  void direct(const Start& start);
  bool obey(std::stop_token& stop);
  void advance(const std::stop_token& stop);
  bool measure(const std::stop_token& stop);
  void rest(const std::stop_token& stop);
  void publish();

  std::function<void()> on_change_;
  std::function<void(Simulation&)> after_steps_;
  std::mutex mutex_;
  std::condition_variable commanded_;
  std::deque<Command> commands_;
  std::stop_source interruption_;
  LiveStatus published_;

  // The thread's own.
  std::unique_ptr<Simulation> simulation_;
  std::exception_ptr failure_;
  LiveStatus status_;
  RunLimit limit_;
  bool finishing_ = false;
  double rate_limit_ = std::numeric_limits<double>::infinity();
  std::size_t single_steps_ = 0;
  std::optional<std::uint64_t> measured_step_;
  std::uint64_t landmark_step_ = 0;
  std::uint64_t rate_steps_ = 0;
  Stopwatch since_rate_;
  Stopwatch since_measure_;
  Stopwatch since_landmarks_;
  double landmark_seconds_ = 0;
  std::jthread thread_;
};

}  // namespace polyglow
