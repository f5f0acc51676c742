#pragma once

#include <thread>

#include "app/engine/live/live_playback.hpp"
#include "app/engine/live/live_simulation.hpp"

namespace polyglow {

/// Runs a simulation or plays a series on a thread of its own, so that a window never waits for it. One other
/// thread calls it, and only finish() blocks. A command abandons a long step in progress, unless it says
/// otherwise. A command that is meant for the other kind of system does nothing.
class LiveRun {
 public:
  /// The functions are called on the new thread: `on_change` when the status has news, and `after_steps`
  /// whenever the simulation has moved.
  LiveRun(
      std::function<std::unique_ptr<Simulation>()> start, RunLimit limit, bool paused,
      std::function<void()> on_change, std::function<void(Simulation&)> after_steps = [](Simulation&) {});
  LiveRun(std::function<std::unique_ptr<Playback>()> start, bool paused, std::function<void()> on_change);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun() { channel_.close(); }

  [[nodiscard]] LiveStatus status() const { return channel_.status(); }
  /// Stops the thread, and hands over the system at its last whole step. Throws what ended the run, if
  /// anything did.
  std::unique_ptr<ParticleSystem> finish();

  void set_paused(bool paused);
  /// Pauses after one more step, or at the next snapshot.
  void step_once();
  void reset();
  void deploy(WorkerPlan plan);
  /// Calls `action` on the run's thread.
  void call(std::function<void(ParticleSystem&)> action);
  /// Finds the particle at a pixel, and follows either it or none. Returns the number that the answer will
  /// have in the status.
  std::uint64_t point(const View& view, glm::dvec2 pixel, bool follow);
  /// Pauses, and goes to a position of a FrameSchedule. Returns the number that the answer will have in the
  /// status.
  std::uint64_t seek_to(double position);

  // These are for a simulation.

  /// Infinity means no limit.
  void limit_rate(double steps_per_second);
  /// Goes on with the values of `edited` that differ from those of `old`. Automatic settings are chosen
  /// again.
  void retune(const Parameters& old, const Parameters& edited);
  /// Leaves the integrator, the steps, the precision and the solver to the program.
  void choose_automatically();
  /// Sets a parameter of the user's force, once the step in progress is done.
  void set_force_parameter(const std::string& name, double value);

  /// Pauses, and goes to a step since the first kept state.
  void go_to(std::uint64_t step);
  /// Pauses, and goes to the kept state before the present step, or after it. With none after it, it takes
  /// one step.
  void go_to_neighbour(bool later);
  /// Pauses, and goes back to just before the last change of physics.
  void undo();

  // These are for a series.

  void seek(double playhead);
  void pace_playing(double snapshots_per_second, bool looping);

 private:
  void start_thread(std::function<std::unique_ptr<LiveSystem>()> start);
  template <typename Kind, typename Command>
  void post_to(Command command, bool urgent);

  LiveChannel channel_;
  std::uint64_t questions_ = 0;  ///< The calls of point() and seek_to() so far.
  // Until the thread has ended, only it uses these two.
  std::unique_ptr<ParticleSystem> system_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace polyglow
