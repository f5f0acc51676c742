#pragma once

#include "app/engine/live/live_channel.hpp"
#include "app/engine/particle_system.hpp"

namespace polyglow {

/// A system as a window runs it: it can be paused, stepped and pointed at, and it reports its status. This
/// class has what a simulation and a series have in common. Only the run's thread may use it. The system and
/// the channel must outlive it.
class LiveSystem {
 public:
  LiveSystem(const LiveSystem&) = delete;
  LiveSystem& operator=(const LiveSystem&) = delete;
  virtual ~LiveSystem() = default;

  /// Publishes the status, and then does a short piece of work or waits for a short time.
  virtual void work(const std::stop_token& stop) = 0;

  // LiveRun describes these commands.
  virtual void set_paused(bool paused);
  void step_once();
  virtual void reset() = 0;
  virtual void deploy(const WorkerPlan& plan);
  void call(const std::function<void(ParticleSystem&)>& action);
  void point(std::uint64_t number, const View& view, glm::dvec2 pixel, bool follow);
  void seek_to(std::uint64_t number, double position);

 protected:
  /// A paused run wakes this often, to pass on the times of frames and any failure in drawing them.
  static constexpr double refresh_seconds = 0.25;

  /// A request of seek_to() that has not been answered.
  struct Seek {
    std::uint64_t number;
    double position;
  };

  LiveSystem(ParticleSystem& system, LiveChannel& channel);

  /// The position that the system has come to, as seek_to() counts it.
  [[nodiscard]] virtual double progress() const = 0;
  /// Brings the part of the status that all systems have up to date, and publishes all of it.
  void publish();
  /// Does `action`, and returns whether it succeeded. What it throws is reported to the user, unless it has
  /// ended the run.
  bool attempt(const std::function<void()>& action);
  /// Answers the request of seek_to().
  void arrive(std::optional<double> lead);

  LiveChannel& channel_;
  LiveStatus status_;
  std::size_t single_steps_ = 0;  ///< Those that were asked for and have not been taken.
  std::optional<Seek> seek_;

 private:
  void refresh_landmarks();

  ParticleSystem& system_;
  std::shared_ptr<const FrameInfo> landmarks_frame_;  ///< The instant of the landmarks in the status.
  Stopwatch since_landmarks_;
  double landmarks_gap_seconds_ = 0;
};

}  // namespace polyglow
