#pragma once

#include "app/bench/measure/cases.hpp"
#include "app/engine/workers/worker/worker_report.hpp"
#include "compute/device/device_list.hpp"
#include "compute/device/peak.hpp"

namespace polyglow {

/// The workers that a case runs on.
struct Lineup {
  enum class Kind : std::uint8_t {
    /// There is one worker.
    alone,
    together,       ///< Each worker has hardware of its own.
    shared_device,  ///< Some workers share hardware, so the rate says nothing about scaling.
  };

  Kind kind = Kind::alone;
  std::vector<std::size_t> devices;
  std::size_t hardware = 1;  ///< The number of physical GPUs and CPUs among the devices.
};

/// Returns a lineup for each device alone, and then one of all the workers if there are several.
std::vector<Lineup> lineups_of(std::span<const std::size_t> workers, std::span<const DeviceInfo> devices);

/// Where one worker's time went, in seconds for each step or picture, in the order of `time_parts`.
struct WorkerTiming {
  WorkerReport report;
  std::array<double, 4> seconds{};
};
inline constexpr std::array<std::string_view, 4> time_parts{"compute", "exchange", "draw", "wait"};

struct CaseResult {
  enum class Status : std::uint8_t { scored, wrong, failed, skipped };

  BenchCase bench_case;
  Lineup lineup;
  Status status = Status::failed;
  std::string reason{};             ///< It says why there is no score.
  std::vector<double> rates{};      ///< The rate of each repeat, in order. It is empty if there is no score.
  double seconds = 0;               ///< The time that all the repeats took.
  double work = bench_case.work();  ///< That of one step or picture. An adaptive case measures it.
  std::optional<double> error{};
  std::vector<WorkerTiming> workers{};
  /// The fraction of the hardware's measured peak that it reached.
  double peak_share = 0;
  /// The rate over the sum of the devices' rates alone. Only a lineup of separate hardware has one.
  std::optional<double> of_sum_alone{};

  [[nodiscard]] bool scored() const { return status == Status::scored; }
  /// Returns a quantile of the repeats' rates. The median is the score.
  [[nodiscard]] double rate(double fraction = 0.5) const;
  /// Returns the interquartile range over the median. Quartiles are used because a calibration of the tree
  /// slows one repeat.
  [[nodiscard]] double spread() const { return (rate(0.75) - rate(0.25)) / rate(); }
  /// Returns the rate in the last fifth of the repeats, over that in the first fifth.
  [[nodiscard]] double kept() const;
  /// Returns the name of its screenshot, without an extension.
  [[nodiscard]] std::string file_name() const;
};

struct BenchResults {
  std::string date;
  bool quick = false;
  bool complete = false;
  std::vector<DeviceInfo> devices;    ///< All of the machine's devices, by index.
  std::map<std::size_t, Peak> peaks;  ///< The peak of each device in use, or 0 if it could not be measured.
  std::vector<CaseResult> cases;
  std::string system;  ///< The operating system.
  std::size_t memory_bytes = 0;
  std::size_t cores = 0;  ///< Those that the process may use.

  /// Returns the sum of the peaks of a lineup's hardware.
  [[nodiscard]] Peak peak_of(const Lineup& lineup) const;
};

}  // namespace polyglow
