#pragma once

#include <algorithm>

#include "app/engine/workers/placement/decomposition.hpp"
#include "app/engine/workers/worker_pool.hpp"

namespace polyglow {

/// The workers that hold one system: which devices they use, their threads, and how the particles are divided
/// among them. One thread at a time may call it.
///
/// In a cluster, each process has one with a plan of its own. Calls that reach the workers are collective,
/// and throw WorkersLost if any of them fails.
class Deployment {
 public:
  /// Collective. Starts no worker yet. The cluster must outlive it.
  Deployment(std::vector<DeviceInfo> devices, WorkerPlan plan, const std::optional<Screen>& screen,
             Cluster& cluster, FaultPolicy fault_policy);

  [[nodiscard]] std::span<const DeviceInfo> devices() const { return devices_; }
  [[nodiscard]] const WorkerPlan& plan() const { return plan_; }
  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  /// It never changes, so any thread may read it.
  [[nodiscard]] const FaultPolicy& fault_policy() const { return fault_policy_; }
  [[nodiscard]] FrameChannel& frames() { return screen_ ? screen_->frames : unwatched_; }
  /// Collective. Whether any process has a screen.
  [[nodiscard]] bool any_draws() const { return cluster().any(screen_.has_value()); }
  /// Whether every process has a screen.
  [[nodiscard]] bool all_draw() const { return all_draw_; }

  /// Other devices take effect at the next start(), and other shares at the next divide().
  void set_plan(WorkerPlan plan) { plan_ = std::move(plan); }
  void mark_unusable(std::size_t device, std::string cause) { devices_[device].unusable = std::move(cause); }
  /// Collective. Stops the workers, sets the screen for the next start(), and returns the previous one.
  std::optional<Screen> exchange_screen(const std::optional<Screen>& screen);

  /// Replaces any workers by new ones, which must load particles next.
  void start(const WorkerConfiguration& configuration);
  void stop() { pool_.reset(); }
  [[nodiscard]] bool running() const { return pool_ != nullptr; }
  [[nodiscard]] WorkerPool& pool() const { return *pool_; }

  /// Divides a system anew among the workers of the plan, which forgets what balancing has learnt.
  void divide(std::size_t count, const Footprint& footprint);
  [[nodiscard]] Decomposition& decomposition() { return *decomposition_; }

  /// Returns the answers of the workers of all processes, in their order.
  template <typename Query>
  auto gather(const Query& query) {
    return cluster_.gather(pool_->ask(query));
  }
  /// For a query that answers nothing if it is stopped. Returns the answers of this process's workers, or
  /// nothing if any worker of any process was stopped.
  template <typename Query>
  auto ask_unless_stopped(const Query& query) {
    auto answers = pool_->ask(query);
    std::optional<std::vector<typename decltype(answers)::value_type::value_type>> values;
    if (cluster_.any(std::find(answers.begin(), answers.end(), std::nullopt) != answers.end())) return values;
    values.emplace();
    for (auto& answer : answers) values->push_back(std::move(*answer));
    return values;
  }
  /// Returns the reports of the workers of all processes, or none if the workers are stopped.
  [[nodiscard]] std::vector<WorkerReport> reports() const;

 private:
  Cluster& cluster_;
  const FaultPolicy fault_policy_;
  std::vector<DeviceInfo> devices_;
  WorkerPlan plan_;
  std::shared_ptr<ProgramCache> programs_ = std::make_shared<ProgramCache>();
  std::optional<Screen> screen_;
  FrameChannel unwatched_;  ///< This stands in for a screen's channel. Nobody asks it for frames.
  bool all_draw_;
  std::optional<Decomposition> decomposition_;
  std::unique_ptr<WorkerPool> pool_;  ///< It uses the members above, so it is destroyed first.
};

}  // namespace polyglow
