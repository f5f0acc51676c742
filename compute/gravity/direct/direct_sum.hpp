#pragma once

#include "compute/device/growing_buffer.hpp"
#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/gravity/solver.hpp"

namespace polyglow {

/// Sums over all pairs. The sources are cut into segments whose length depends on their count alone. Segments
/// are summed side by side, which fills a large device with a small system, and then added in order.
/// The device outlives it.
class DirectSum {
 public:
  /// Further columns of the sources' rows. Each is null unless the gravity needs it.
  struct Details {
    cl::Buffer motions{};  ///< Velocity and softening.
    cl::Buffer position_residues{};
    cl::Buffer velocity_residues{};
  };

  struct Request {
    const cl::Buffer& sources;  ///< Position and mass of every particle, then massless rows to a whole tile.
    std::size_t source_count;
    const cl::Buffer& targets;  ///< The rows of `sources` that need forces.
    std::size_t target_count;
    const cl::Buffer& forces;  ///< Receives one row a target.
    bool with_potential;       ///< Changes no bit of the accelerations.
    Details details{};
    const cl::Buffer* jerks = nullptr;  ///< Receives them, if the gravity has any.
    const cl::Buffer* rows = nullptr;   ///< Where each target's results go, if not in order.
  };

  DirectSum(const Device& device, const Gravity& gravity, KernelForm form);

  /// Returns false if abandoned. Brief work may still be in the device's queue on return.
  bool evaluate(const Request& request, LaunchScheduler& scheduler);
  /// Likewise, when only the sources `at_hand` are there yet, with the targets among them. It starts on
  /// those, and then calls `fetch_rest`, even if abandoned.
  bool evaluate(const Request& request, LaunchScheduler& scheduler, Share at_hand,
                const std::function<void()>& fetch_rest);

  /// Puts the neighbours of kernels/gravity/neighbours.h in place of the forces. Returns false if abandoned.
  bool find_neighbours(const Request& request, LaunchScheduler& scheduler);

  /// The most device memory that it takes.
  static std::size_t scratch_bytes(std::size_t sources, Precision precision);

 private:
  [[nodiscard]] LaunchPacer::Work work_of(const Request& request, std::size_t targets) const;
  cl::Kernel& partials_kernel(bool with_potential);
  bool sum_from(std::size_t first_target, const Request& request, LaunchScheduler& scheduler);
  /// For `segments` of them, in a numbering that skips the `gap`.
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
