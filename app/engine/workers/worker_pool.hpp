#pragma once

#include "app/engine/failure.hpp"
#include "app/engine/workers/placement/worker_list.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/engine/workers/worker.hpp"

namespace polyglow {

/// The worker threads. One thread, the director, gives them all the same job and waits; between jobs they
/// draw whatever the frame board asks for.
///
/// The first failure or hang of any worker halts the rest, so that it hangs nobody. The director then
/// dismisses them all, and gets WorkersLost from then on. With other processes, it ends them all.
///
/// A hung worker's thread is left behind, and may wake at any time. So a job owns all that it uses.
class WorkerPool {
 public:
  using Job = std::function<void(Worker&)>;

  /// Returns once every worker has its contexts and kernels.
  WorkerPool(const WorkerPlan& plan, const WorkerList& roster, std::span<const DeviceInfo> devices,
             const WorkerConfiguration& configuration);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  void each(const Job& job);
  /// Each worker's answer to a job.
  template <typename Question>
  auto ask(const Question& question) {
    const auto answers =
        std::make_shared<std::vector<decltype(question(std::declval<Worker&>()))>>(threads_.size());
    each([answers, question](Worker& worker) { (*answers)[worker.rank()] = question(worker); });
    return std::move(*answers);
  }
  /// Collective: whether a job returned true on every worker of every process.
  bool all(const std::function<bool(Worker&)>& job);
  /// As of each worker's last job or frame.
  [[nodiscard]] std::vector<WorkerReport> reports();
  void throw_if_failed();

 private:
  class SharedState;

  void await_workers();
  void dismiss();

  std::shared_ptr<SharedState> shared_;  ///< All that the threads use.
  std::vector<std::thread> threads_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace polyglow
