#pragma once

#include "app/bench/cases.hpp"
#include "app/engine/workers/worker_report.hpp"
#include "compute/device/device_list.hpp"
#include "compute/device/peak.hpp"

namespace polyglow {

/// The workers that a case runs on.
struct Lineup {
  enum class Kind : std::uint8_t {
    alone,
    together,       ///< Each worker has hardware of its own.
    shared_device,  ///< Some have not, so the rate says nothing of scaling.
  };

  Kind kind = Kind::alone;
  std::vector<std::size_t> devices;
  std::size_t hardware = 1;  ///< How many GPUs and CPUs they really are.
};

/// Each device alone, and then all the workers if there are several.
std::vector<Lineup> lineups_of(std::span<const std::size_t> workers, std::span<const DeviceInfo> devices);

/// Where one worker's time went, in seconds a step or a picture.
struct WorkerBar {
  WorkerReport report;
  std::array<double, 4> seconds{};
};
inline constexpr std::array<std::string_view, 4> bar_parts{"compute", "exchange", "draw", "wait"};

struct CaseResult {
  enum class Status : std::uint8_t { scored, wrong, failed, skipped };

  BenchCase of;
  Lineup lineup;
  Status status = Status::failed;
  std::string reason{};         ///< For having no score.
  std::vector<double> rates{};  ///< Of each repeat, in order. None without a score.
  double seconds = 0;           ///< Of all the repeats.
  std::optional<double> error{};
  std::vector<WorkerBar> workers{};
  double peak_share = 0;
  std::optional<double> of_sum_alone{};  ///< Only for a lineup of separate hardware.

  [[nodiscard]] bool scored() const { return status == Status::scored; }
  /// 0.5 is the median, and the score.
  [[nodiscard]] double rate(double fraction = 0.5) const;
  /// Between the quartiles, as a part of the median. A calibration of the tree slows one repeat.
  [[nodiscard]] double spread() const { return (rate(0.75) - rate(0.25)) / rate(); }
  /// The rate in the last fifth of the repeats, over that in the first.
  [[nodiscard]] double kept() const;
  /// Without an extension.
  [[nodiscard]] std::string file_name() const;
};

struct BenchResults {
  std::string date;
  bool quick = false;
  bool complete = false;
  std::vector<DeviceInfo> devices;    ///< All, by index.
  std::map<std::size_t, Peak> peaks;  ///< Of those in use; 0 where it could not be measured.
  std::vector<CaseResult> cases;

  /// Of a lineup's hardware.
  [[nodiscard]] Peak peak_of(const Lineup& lineup) const;
};

}  // namespace polyglow
