#pragma once

#include <deque>
#include <limits>
#include <thread>

#include "app/engine/live/force_watch.hpp"
#include "app/engine/live/history.hpp"
#include "app/engine/playback/seek.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Where a run pauses by itself.
struct RunLimit {
  std::optional<std::uint64_t> steps;
  std::optional<double> time;
};

/// The answer to LiveRun::seek_to().
struct Arrival {
  std::uint64_t number = 0;
  double progress = 0;
  std::optional<double> lead;  ///< None if it cannot get there.

  bool operator==(const Arrival&) const = default;
};

/// The answer to LiveRun::point().
struct Pointed {
  std::uint64_t number = 0;
  std::optional<glm::dvec3> position;

  bool operator==(const Pointed&) const = default;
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

  Parameters parameters{};
  std::vector<ErrorWarning> warnings{};
  std::shared_ptr<const Readings> sample{};  ///< Of the landmarks' particles, and as recent.
  std::shared_ptr<const History> history{};
  bool playing = false;  ///< A series of snapshots.
  double playhead = 0;
  bool unreadable = false;  ///< The snapshot there, so the picture is of another.
  Arrival arrival{};
  Pointed pointed{};
  std::string trouble{};  ///< Why the last request failed, or empty.
  std::uint64_t troubles = 0;

  double particle_steps = 0;        ///< In a recent step.
  std::size_t sources = 0;          ///< The particles that pull.
  std::uint64_t force_reloads = 0;  ///< How often the file of the user's force was saved.
  std::string force_complaint{};    ///< Why its last version is not in use, or empty.

  bool operator==(const LiveStatus&) const = default;
};

/// Runs a simulation on a thread of its own, so that a window never waits for it. One other thread calls it,
/// and only finish() blocks. A command abandons a long step in progress.
class LiveRun {
 public:
  using Start = std::function<std::unique_ptr<Simulation>()>;

  /// The functions are called on the new thread: `after_steps` whenever the run has moved. With a series, the
  /// simulation plays that, and a step goes to the next snapshot.
  LiveRun(
      Start start, RunLimit limit, bool paused, std::function<void()> on_change,
      std::function<void(Simulation&)> after_steps = [](Simulation&) {}, Series series = {});
  ~LiveRun();

  void set_paused(bool paused);
  void step_once();
  void reset();
  void deploy(WorkerPlan plan);
  /// Infinity for no limit.
  void limit_rate(double steps_per_second);
  /// With the values of `edited` that differ from those of `old`. What is automatic is chosen again.
  void retune(const Parameters& old, const Parameters& edited);
  /// Leaves the integrator, the steps, the precision and the solver to the program.
  void choose_automatically();
  /// Sets a parameter of the user's force, once the step in progress is done.
  void set_force_parameter(const std::string& name, double value);
  /// Does that on the run's thread.
  void call(std::function<void(Simulation&)> action);
  /// These two return the number that their answer will have. This finds the particle at a pixel, and watches
  /// either it or none.
  std::uint64_t point(const View& view, glm::dvec2 pixel, bool watch);
  /// Pauses, and goes to a position of wind(), or to one of Film::from_here.
  std::uint64_t seek_to(double position);
  /// For a series.
  void seek(double playhead);
  void pace_playing(double snapshots_per_second, bool looping);

  [[nodiscard]] LiveStatus status();
  /// Stops the thread, and hands over the simulation at its last whole step. Throws what the run threw.
  std::unique_ptr<Simulation> finish();

 private:
  using Command = std::function<void()>;
  void post(Command command, bool urgent);
  void direct(const Start& start, const Series& series);
  bool obey(std::stop_token& stop);
  void advance(const std::stop_token& stop);
  bool measure(const std::stop_token& stop);
  void rest(const std::stop_token& stop);
  void publish();
  void turn(const std::stop_token& stop);
  void attempt(const std::function<void()>& action);
  void change(const std::function<Preferences(const Parameters&)>& wanted, std::optional<double> constant);
  void forget_measurements();
  void update_force(ForceWatch& watch);
  void arrive(const std::stop_token& stop);
  void play(const std::stop_token& stop);
  void nap(double seconds);

  std::function<void()> on_change_;
  std::function<void(Simulation&)> after_steps_;
  std::mutex mutex_;
  std::condition_variable commanded_;
  std::deque<Command> commands_;
  std::stop_source interruption_;
  LiveStatus published_;
  std::uint64_t questions_ = 0;  ///< The caller's own.

  // The thread's own.
  std::unique_ptr<Simulation> simulation_;
  std::exception_ptr failure_;
  LiveStatus status_;
  RunLimit limit_;
  bool finishing_ = false;
  double rate_limit_ = std::numeric_limits<double>::infinity();
  std::size_t single_steps_ = 0;
  std::optional<std::uint64_t> measured_step_;
  std::uint64_t checked_step_ = 0;  ///< At which the force error was last found.
  std::shared_ptr<const FrameInfo> landmark_moment_;
  History history_;
  std::map<std::string, double> turned_;  ///< Knobs that the simulation has yet to hear of.
  std::optional<SeriesPlayer> player_;
  std::optional<double> played_;
  double snapshots_per_second_ = usual_snapshots_per_second;
  bool looping_ = false;
  std::optional<std::pair<std::uint64_t, double>> winding_;
  std::optional<Stopwatch> since_arrival_;
  Stopwatch since_played_;
  Stopwatch since_check_;
  double measure_seconds_ = 0;
  std::uint64_t rate_steps_ = 0;
  Stopwatch since_rate_;
  Stopwatch since_measure_;
  Stopwatch since_landmarks_;
  double landmark_seconds_ = 0;
  std::jthread thread_;
};

}  // namespace polyglow
