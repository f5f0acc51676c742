#pragma once

#include <thread>

#include "app/engine/roster.hpp"
#include "app/engine/worker.hpp"

namespace polyglow {

/// The worker threads. One thread, the director, gives them all the same job and waits; between jobs they
/// draw whatever the frame board asks for.
///
/// The first failure of any worker cancels the exchange, so that it hangs nobody, and is thrown from then on.
/// With other processes, it ends them all.
class Crew {
 public:
  using Job = std::function<void(Worker&)>;

  /// Returns once every worker has its contexts and kernels.
  Crew(const WorkerPlan& plan, const Roster& roster, std::span<const DeviceInfo> devices,
       const Workplace& workplace);
  ~Crew();

  void each(const Job& job);
  /// Each worker's answer to a job.
  template <typename Question>
  auto ask(const Question& question) {
    std::vector<decltype(question(std::declval<Worker&>()))> answers(threads_.size());
    each([&](Worker& worker) { answers[worker.rank()] = question(worker); });
    return answers;
  }
  /// Collective: whether a job returned true on every worker of every process.
  bool all(const std::function<bool(Worker&)>& job);
  /// As of each worker's last job or frame.
  [[nodiscard]] std::vector<WorkerReport> reports();
  void throw_if_failed();

 private:
  void live(std::size_t rank, const DeviceInfo& info, const WorkerPlan& plan, const Workplace& workplace);
  void serve(Worker& worker, const DeviceInfo& info);
  void record_failure(const DeviceInfo& info);
  void await_workers();
  void dismiss();

  FrameBoard& frames_;
  Cluster& cluster_;
  std::size_t first_number_;
  std::unique_ptr<Exchange> exchange_;
  std::vector<Turnstile> turnstiles_;  ///< By device.
  std::mutex mutex_;
  std::condition_variable for_workers_;
  std::condition_variable for_director_;
  const Job* job_ = nullptr;
  std::uint64_t jobs_ = 0;
  std::uint64_t tickets_ = 0;
  std::size_t busy_;
  bool dismissed_ = false;
  std::string failure_;
  std::vector<WorkerReport> reports_;
  std::vector<std::jthread> threads_;
};

}  // namespace polyglow
