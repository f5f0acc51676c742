#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace polyglow {

/// Returns the cause of the exception that is being handled, with OpenCL's codes spelt out. Call it only in a
/// catch block.
std::string current_failure();

/// A device or its driver failed, so the run cannot go on as it was asked to.
class DeviceFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Some of the pool's workers failed or hung. Its message is the first one's cause.
class WorkersLost : public DeviceFault {
 public:
  struct Loss {
    std::size_t worker;
    std::string cause;  ///< It names the device.
  };

  explicit WorkersLost(std::vector<Loss> losses)
      : DeviceFault(losses.at(0).cause), losses_(std::move(losses)) {}

  [[nodiscard]] const std::vector<Loss>& losses() const { return losses_; }

 private:
  std::vector<Loss> losses_;
};

/// The steps went wrong. The simulation is left at an earlier step.
class StepsFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A step's numbers overflowed.
class NotFinite : public StepsFailed {
 public:
  using StepsFailed::StepsFailed;
};

/// Automatic steps could not keep the error within its limit.
class Inaccurate : public StepsFailed {
 public:
  using StepsFailed::StepsFailed;
};

}  // namespace polyglow
