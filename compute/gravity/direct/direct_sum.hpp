#pragma once

#include "compute/device/growing_buffer.hpp"
#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/gravity/force_evaluator.hpp"

namespace polyglow {

/// Direct summation over all pairs. The sources are divided into segments whose length depends on their count
/// alone. Segments are summed in parallel, which fills a large device even with a small system, and are then
/// added in order. So a target's force does not depend on which other targets are asked for. The device
/// outlives it.
class DirectSum {
 public:
  /// Further columns, with the same rows as the sources. Each is null unless the force law needs it.
  struct Details {
    cl::Buffer motions{};  ///< Each row holds a velocity and a softening.
    cl::Buffer position_residues{};
    cl::Buffer velocity_residues{};
  };

  struct Request {
    /// Every particle's position and mass, followed by massless rows up to a whole tile.
    const cl::Buffer& sources;
    std::size_t source_count;
    const cl::Buffer& targets;  ///< The rows of `sources` that need forces.
    std::size_t target_count;
    const cl::Buffer& forces;  ///< It receives one row for each target.
    bool with_potential;       ///< This changes no bit of the accelerations.
    Details details{};
    const cl::Buffer* jerks = nullptr;  ///< It receives the jerks, if the run needs them.
    const cl::Buffer* rows = nullptr;   ///< If set, it holds the row for each target's results.
  };

  DirectSum(const Device& device, const Gravity& gravity, KernelForm form);

  /// Finds the forces. Returns false if the scheduler abandons the step. Brief launches may still be in the
  /// device's queue on return.
  bool evaluate(const Request& request, LaunchScheduler& scheduler);
  /// Finds the same forces when only the `local` sources have arrived, with the targets among them. It starts
  /// on those, and then calls `fetch_rest` to wait for the others, even if the step is abandoned.
  bool evaluate(const Request& request, LaunchScheduler& scheduler, Share local,
                const std::function<void()>& fetch_rest);

  /// Writes each target's nearest neighbours, as in kernels/gravity/neighbours.h, in place of its force.
  /// Returns false if the scheduler abandons the step.
  bool find_neighbours(const Request& request, LaunchScheduler& scheduler);

  /// The most device memory that it takes, in bytes.
  static std::size_t scratch_bytes(std::size_t sources, Precision precision);

 private:
  [[nodiscard]] LaunchPacer::Work work_of(const Request& request, std::size_t targets) const;
  cl::Kernel& partials_kernel(bool with_potential);
  bool sum_from(std::size_t first_target, const Request& request, LaunchScheduler& scheduler);
  /// Enqueues the partial sums of `segments` segments, in a numbering that skips the `gap`.
  void enqueue_partials(const Request& request, Share targets, std::size_t segments, Share gap);
  void enqueue_sum(const Request& request, Share targets);

  const Device& device_;
  Gravity gravity_;
  KernelForm form_;
  std::size_t group_size_;
  std::size_t targets_per_item_;
  cl::Kernel accelerations_;
  cl::Kernel with_potential_;
  cl::Kernel sum_;
  cl::Kernel find_neighbours_;
  GrowingBuffer partials_;
  GrowingBuffer partial_jerks_;
  LaunchPacer pacer_;
  LaunchPacer neighbours_pacer_;
};

}  // namespace polyglow
