#pragma once

#include <limits>
#include <map>

#include "app/engine/live/force_watch.hpp"
#include "app/engine/live/live_measurements.hpp"
#include "app/engine/live/live_system.hpp"
#include "app/engine/live/rewind/rewinder.hpp"

namespace polyglow {

/// Where a run pauses by itself, and how much memory it may fill with states to go back to.
struct RunLimit {
  std::optional<std::uint64_t> steps;
  std::optional<double> time;
  std::optional<std::size_t> rewind_bytes{};
};

/// Advances a simulation for a window, and applies the changes that the user makes to it.
class LiveSimulation final : public LiveSystem {
 public:
  /// `after_steps` is called whenever the simulation has moved.
  LiveSimulation(Simulation& simulation, LiveChannel& channel, RunLimit limit,
                 std::function<void(Simulation&)> after_steps);

  void work(const std::stop_token& stop) override;
  void set_paused(bool paused) override;
  void reset() override;
  void deploy(const WorkerPlan& plan) override;

  void limit_rate(double steps_per_second) { rate_limit_ = steps_per_second; }
  /// Goes on with what `request` makes of the present parameters.
  void change(const std::function<Request(const Parameters&)>& request);
  /// The value reaches the simulation before its next step.
  void set_force_parameter(const std::string& name, double value) { force_parameters_[name] = value; }

  // LiveRun describes these commands.
  void go_to(std::uint64_t step);
  void go_to_neighbour(bool later);
  void undo();

 private:
  std::size_t take_steps(std::uint64_t wanted, const std::stop_token& stop);
  void approach_goal(const std::stop_token& stop);
  [[nodiscard]] double progress() const override { return simulation_.errors().progress(); }
  void update_user_force();
  void update_status();
  void seek(const std::stop_token& stop);
  [[nodiscard]] RunLimit limit_ahead() const;
  void advance(const std::stop_token& stop);
  [[nodiscard]] bool waits_for_slider() const;
  void idle(const std::stop_token& stop);
  bool measure(const std::stop_token& stop);
  void count_steps(std::size_t steps);
  void restart_rate();
  void forget_results(bool and_history);

  Simulation& simulation_;
  RunLimit limit_;
  /// The run has paused at its limit. It may then go beyond, and pauses there again only if it is rewound.
  bool limit_reached_ = false;
  std::function<void(Simulation&)> after_steps_;
  LiveMeasurements measurements_;
  Rewinder rewinder_;
  std::optional<std::uint64_t> goal_;
  std::optional<Stopwatch>
      since_parameter_;  ///< It runs from the last change of a parameter of the user's force.
  ForceWatch force_watch_;
  std::map<std::string, double> force_parameters_;  ///< Values that the simulation has not been given yet.
  double rate_limit_ = std::numeric_limits<double>::infinity();
  std::uint64_t rate_steps_ = 0;  ///< The steps since the rate was last found.
  Stopwatch since_rate_;
  std::optional<Stopwatch> since_seek_;
};

}  // namespace polyglow
