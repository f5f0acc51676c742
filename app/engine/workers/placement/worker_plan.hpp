#pragma once

#include <optional>
#include <vector>

#include "compute/device/interop/buffer_path.hpp"
#include "compute/device/launch/kernel_form.hpp"

namespace polyglow {

inline constexpr std::size_t max_workers = 64;

/// Which workers to run.
struct WorkerPlan {
  std::vector<std::size_t> devices;  ///< The index of a device for each worker. An index may repeat.
  std::vector<double> shares{};      ///< A weight for each worker, or none to balance them by measured time.
  std::optional<BufferPath> interop{};
  std::optional<KernelForm> kernels{};  ///< If it is not set, each device gets the form for its type.
  /// Nobody chose these devices, so the next best take the place of any that cannot start.
  bool by_default = false;

  bool operator==(const WorkerPlan&) const = default;
};

/// Throws InputError unless the plan suits a machine with that many devices.
void check_plan(const WorkerPlan& plan, std::size_t device_count);

}  // namespace polyglow
