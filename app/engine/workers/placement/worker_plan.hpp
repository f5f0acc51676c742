#pragma once

#include <optional>
#include <vector>

#include "compute/device/interop/buffer_path.hpp"
#include "compute/device/launch/kernel_form.hpp"

namespace polyglow {

inline constexpr std::size_t max_workers = 64;

/// Which workers to run.
struct WorkerPlan {
  std::vector<std::size_t> devices;  ///< One index a worker. An index may repeat.
  std::vector<double> shares{};      ///< One weight a worker, or none to balance by measured time.
  std::optional<BufferPath> interop{};
  std::optional<KernelForm> kernels{};  ///< By default, the form for each device's type.
  /// Nobody chose these devices, so the next best take the place of any that cannot start.
  bool by_default = false;

  bool operator==(const WorkerPlan&) const = default;
};

/// Throws InputError unless the plan suits a machine with that many devices.
void check_plan(const WorkerPlan& plan, std::size_t device_count);

}  // namespace polyglow
