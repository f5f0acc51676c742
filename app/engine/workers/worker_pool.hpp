#pragma once

#include "app/engine/failure.hpp"
#include "app/engine/workers/placement/worker_list.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/engine/workers/worker/worker.hpp"

namespace polyglow {

/// The threads of the workers. One thread gives them all the same job and waits for it. Between jobs they
/// draw whatever the frame channel asks for.
///
/// The first failure or hang of any worker halts the rest, so that none waits for it for ever. The pool then
/// shuts down, and every call throws WorkersLost from then on. Beside other processes, it ends them all.
///
/// A hung worker's thread is left behind, and may wake at any time. So a job must own all that it uses.
class WorkerPool {
 public:
  using Job = std::function<void(Worker&)>;

  /// Returns once every worker has its contexts and kernels.
  WorkerPool(const WorkerPlan& plan, const WorkerList& workers, std::span<const DeviceInfo> devices,
             const WorkerEnvironment& environment, const WorkerConfiguration& configuration);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  void each(const Job& job);
  /// Returns each worker's answer to a query, by rank.
  template <typename Query>
  auto ask(const Query& query) {
    const auto answers =
        std::make_shared<std::vector<decltype(query(std::declval<Worker&>()))>>(threads_.size());
    each([answers, query](Worker& worker) { (*answers)[worker.rank()] = query(worker); });
    return std::move(*answers);
  }
  /// Collective. Returns whether a job returned true on every worker of every process.
  template <typename Predicate>
  bool all(const Predicate& job) {
    // The answers are integers because threads cannot safely write to one std::vector<bool>.
    return true_everywhere(ask([job](Worker& worker) { return job(worker) ? 1 : 0; }));
  }
  /// Returns the reports as of each worker's last job or frame, without waiting.
  [[nodiscard]] std::vector<WorkerReport> reports();
  void throw_if_failed();

 private:
  class SharedState;

  bool true_everywhere(const std::vector<int>& answers);
  void await_workers();
  void shut_down();

  std::shared_ptr<SharedState> shared_;  ///< The threads keep this alive, and use nothing else.
  std::vector<std::thread> threads_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace polyglow
