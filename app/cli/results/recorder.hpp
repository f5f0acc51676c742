#pragma once

#include <future>

#include "app/cli/results/checkpoint_writer.hpp"
#include "app/cli/results/earlier_results.hpp"
#include "app/engine/simulation.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Writes what a run keeps: checkpoints, the series, the diagnostics and the final state. The calling thread
/// only copies the state, and another thread writes it. A large system's diagnostics need no copy, since the
/// devices measure them. In a cluster, every rank must make every call. Each writes its slice of the
/// particles, and the root does the rest and reports all failures.
class Recorder {
 public:
  /// A run that --resume took up `midway` has no snapshot or row
  /// for its start, so that its files are those of an unbroken run.
  explicit Recorder(Options options, EarlierResults earlier = {}, bool midway = false,
                    SeriesTimes series_times = {})
      : options_(std::move(options)),
        midway_(midway),
        series_times_(std::move(series_times)),
        checkpoints_(options_.checkpoint),
        earlier_(std::move(earlier)) {}

  /// Returns the number of steps from `step` to the next snapshot or row of diagnostics.
  [[nodiscard]] std::uint64_t steps_to_next(std::uint64_t step) const;
  /// Call it before the first step and after each batch. Returns false once the series or the diagnostics
  /// have failed, and the run should end. A checkpoint that fails is a warning, and is tried again.
  bool record(Simulation& simulation, const std::stop_token& stop);
  /// Writes all that it can of the last state, the checkpoint first, and then throws the first failure. If a
  /// file failed and there is no checkpoint, it rescues the state.
  void finish(Simulation& simulation);
  /// Serves as FaultPolicy::rescue, and may be called from any thread. If the options name no checkpoint, or
  /// that file cannot be written, it chooses a new file.
  std::string rescue(const Capture& capture) { return checkpoints_.rescue(capture); }

 private:
  struct Due {
    bool checkpoint = false;
    bool series = false;
    bool diagnostics = false;
    bool output = false;
    bool rescue = false;  ///< The state is rescued only if a file has failed by then.

    [[nodiscard]] bool any() const { return checkpoint || series || diagnostics || output || rescue; }
  };
  [[nodiscard]] std::uint64_t series_steps() const {
    return series_times_.empty() ? options_.series_steps.value_or(100) : UINT64_MAX;
  }
  /// A series has the first and the last state too, unless its times are all listed.
  [[nodiscard]] bool series_has_ends() const { return series_times_.at.empty() || series_times_.every > 0; }
  void start(Simulation& simulation, Due due, const std::stop_token& stop);
  void write(const Capture& capture, Due due, const std::optional<Totals>& totals);
  void write_snapshots(const Capture& capture, Due due, const std::optional<Totals>& totals);
  void claim(Communicator& ranks);
  void add_row(const Clock& clock, const Totals& totals, const Structure& structure,
               const NamedValues& more = {});
  void attempt(const std::string& path, const std::function<void()>& action);
  void wait();

  Options options_;
  bool midway_;
  SeriesTimes series_times_;  ///< If it is empty, snapshots are due by step.
  Stopwatch since_checkpoint_;
  std::optional<std::uint64_t> series_step_;
  std::optional<std::uint64_t> diagnostics_step_;
  bool finishing_ = false;
  CheckpointWriter checkpoints_;

  // The writing thread owns these members while it runs, but a large system's log is the calling thread's.
  EarlierResults earlier_;
  std::atomic<bool> claimed_ = false;
  std::optional<DiagnosticsFile> diagnostics_;
  bool file_failed_ = false;  ///< A closed pipe does not count, since it loses no work.
  bool reported_series_ = false;
  std::mutex failure_mutex_;  ///< Both threads may be in attempt() at once.
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  std::future<void> writing_;  ///< It is last, so that the thread ends before the rest is destroyed.
};

}  // namespace polyglow
