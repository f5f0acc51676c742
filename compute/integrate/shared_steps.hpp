#pragma once

#include "compute/integrate/stepper.hpp"

namespace polyglow {

/// All particles take the same step. It prepares one step at a time, in the shard's buffers for the step in
/// progress, and neither call waits for the device.
class SharedSteps final : public Stepper {
 public:
  bool prepare(Shard& shard, const Job& job) override {
    job.kernels.predict(shard, job.first);
    return job.forces.evaluate(shard, {false, job.tolerance_scale}, job.exchange, job.scheduler);
  }

  std::uint64_t commit(Shard& shard, const Job& job) override {
    job.kernels.commit(shard, job.first);
    job.forces.keep_own_rows(shard);
    return shard.count();
  }
};

}  // namespace polyglow
