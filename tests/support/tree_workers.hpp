// Workers of the tree solver on device 0, without the engine around them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "compute/gravity/fmm/tree_evaluator.hpp"
#include "compute/integrate/step_kernels.hpp"

namespace polyglow {

struct TreeRun {
  std::vector<double> shares{1};
  double time_step = 0;
  double tolerance_scale = 1;
  std::optional<KernelForm> form{};
  std::optional<bool> replica{};  ///< If it is not set, the workers choose as in a real run.
};

/// Seconds in each phase of a step.
using PhaseTimes = std::map<std::string_view, double>;
using CountedPhases = std::map<std::string_view, std::set<LaunchScheduler::WorkKind>>;

/// It launches as the engine's workers do: it waits only for long launches, and moves messages meanwhile.
class TreeWorker final : private LaunchScheduler {
 public:
  TreeWorker(ProgramCache& programs, const HostState& state, const Gravity& gravity, const TreeRun& run,
             Exchange& exchange, std::size_t number, DeviceExchange::Hooks hooks);

  /// These three are collective, and wait for the device.
  void find_forces();
  void step();
  /// Takes a step as a substep in which every particle is due. Unless it is the `first`, it uses the sparse
  /// walk, which needs gravity that is adaptive.
  void substep(bool first);
  /// Takes a step with a wait after every launch, and returns the times.
  PhaseTimes step_by_phase();
  /// Returns each phase that was counted since the last call, with the kinds of work as which it was.
  CountedPhases take_counted_phases() { return std::exchange(counted_, {}); }

  /// Keeps a copy of the rows, to which restore() goes back.
  void save();
  void restore();

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Shard& shard() const { return shard_; }
  [[nodiscard]] const DeviceExchange& exchange() const { return exchange_; }

 private:
  void take_step(const Evaluation& evaluation);
  [[nodiscard]] double launch_seconds() const override { return 0.024; }
  Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) override;
  void progress_transfer() override { exchange_.progress_while_busy(); }
  void count_as(WorkKind kind) override;

  TreeRun run_;
  Device device_;
  TreeEvaluator solver_;
  StepKernels leapfrog_;
  DeviceExchange exchange_;
  Shard shard_;
  std::optional<Shard> saved_;
  std::optional<PhaseTimes> phases_;
  std::set<std::string_view> uncounted_;
  CountedPhases counted_;
};

/// A worker for each share. The exchange outlives them.
class TreeWorkers {
 public:
  TreeWorkers(const HostState& state, const Gravity& gravity, const TreeRun& run, Exchange& exchange);

  [[nodiscard]] std::size_t size() const { return workers_.size(); }
  TreeWorker& operator[](std::size_t number) { return *workers_[number]; }
  /// Does a job on all of them, each on a thread. They take turns, since Oclgrind serves only one at a time.
  void each(const std::function<void(TreeWorker&)>& job);
  void download(HostState& state) const;

 private:
  Exchange& exchange_;
  std::mutex turn_;
  bool taking_turns_ = false;
  ProgramCache programs_;
  std::vector<std::unique_ptr<TreeWorker>> workers_;
};

}  // namespace polyglow
