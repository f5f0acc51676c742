#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compute/comm/cluster.hpp"
#include "compute/device/interop/buffer_path.hpp"
#include "compute/device/monitor/activity_log.hpp"
#include "render/layer.hpp"

namespace polyglow {

/// How a worker's image really reaches the compositor.
struct Route {
  std::string gl_renderer;
  BufferPath buffer_path = BufferPath::staged;
  LayerPath layer_path = LayerPath::texture;
  std::string fallback;  ///< Why a more direct route was not taken, or empty.

  bool operator==(const Route&) const = default;
};

/// Recent times, in seconds.
struct WorkerTimes {
  double compute = 0;   ///< A step's forces and integration.
  double exchange = 0;  ///< A step's waits for other workers, and the transfers that work did not hide.
  double draw = 0;      ///< A frame's kernels.
  double readback = 0;  ///< Getting a frame from OpenCL into a layer that the compositor can use.

  static void smooth(double& average, double latest) {
    average = average > 0 ? average + 0.25 * (latest - average) : latest;
  }
  bool operator==(const WorkerTimes&) const = default;
};

/// How a worker has spent its time since it started, in seconds. For the rest of that time it waited.
struct TimeSpent {
  double compute = 0;
  double exchange = 0;  ///< Moving data to and from other workers, where no work hid that.
  double draw = 0;

  bool operator==(const TimeSpent&) const = default;
};

struct WorkerReport {
  std::size_t device = 0;
  std::size_t count = 0;
  std::optional<Route> route;  ///< There is none if the run draws nothing.
  WorkerTimes times;
  std::size_t bytes_received_per_step = 0;
  std::size_t device_bytes = 0;  ///< The size of all its buffers on the device.
  std::size_t rank = 0;          ///< The rank of its process.
  std::string idle_reason{};     ///< Why balancing gives it no particles, or empty.
  TimeSpent spent{};
  std::shared_ptr<const ActivityLog> activity{};  ///< It is null for the workers of other processes.

  bool operator==(const WorkerReport&) const = default;
};

/// Collective. Returns the reports of all processes, in the order of their ranks.
std::vector<WorkerReport> gather_reports(const std::vector<WorkerReport>& own, Cluster& cluster);

}  // namespace polyglow
