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

    /// Returns these with a stand-in for each null buffer, which a kernel needs even if it reads none.
    [[nodiscard]] Details or_else(const cl::Buffer& stand_in) const;
  };

  struct Request {
    /// Every particle's position and mass, followed by massless rows up to a whole tile.
    cl::Buffer sources;
    std::size_t source_count;
    cl::Buffer targets;  ///< The rows of `sources` that need forces.
    std::size_t target_count;
    cl::Buffer forces;            ///< It receives one row for each target.
    bool with_potential = false;  ///< This changes no bit of the accelerations.
    Details details{};
    cl::Buffer jerks{};  ///< It receives the jerks, if the run needs them.
    cl::Buffer rows{};   ///< If set, it holds the row for each target's results.
    /// Use the kernel for few targets. That changes the rounding, so the split must not decide it.
    bool few = false;
  };

  DirectSum(const Device& device, const Gravity& gravity, KernelForm form);

  void change_softenings(const Gravity& gravity) { gravity_ = gravity; }

  /// Finds the forces. Returns false if the scheduler abandons the step. Brief launches may still be in the
  /// device's queue on return.
  bool evaluate(const Request& request, LaunchScheduler& scheduler);
  /// Finds the same forces when only the `local` sources have arrived, with the targets among them. It calls
  /// `fetch_rest` to wait for the others, even if the step is abandoned. A GPU starts on the local ones
  /// first.
  bool evaluate(const Request& request, LaunchScheduler& scheduler, Share local,
                const std::function<void()>& fetch_rest);

  /// The most targets for which the kernel for few targets is the faster.
  [[nodiscard]] std::size_t most_few() const;
  /// The most targets that enqueue_listed() takes. Their sum is brief, and counts as one of few targets.
  [[nodiscard]] std::size_t most_listed(std::size_t sources) const;
  /// Enqueues the forces on those of the request's targets that are in the list.
  void enqueue_listed(Request request, const DueList& due);

  /// Writes each target's nearest neighbours, as in kernels/gravity/neighbours.h, in place of its force.
  /// Returns false if the scheduler abandons the step.
  bool find_neighbours(const Request& request, LaunchScheduler& scheduler);

  /// The most device memory that it takes, in bytes.
  static std::size_t scratch_bytes(std::size_t sources, Precision precision);

 private:
  [[nodiscard]] LaunchPacer::Work work_of(std::size_t sources, std::size_t targets) const;
  [[nodiscard]] bool uses_listed_kernel(const Request& request) const {
    return request.few || gravity_.jerks;
  }
  cl::Kernel& partials_kernel(bool with_potential);
  cl::Kernel& listed_kernel();
  bool sum_from(std::size_t first_target, const Request& request, LaunchScheduler& scheduler);
  /// Enqueues the partial sums of `segments` segments, in a numbering that skips the `gap`. With a `length`,
  /// the device has listed the targets, and `targets` only bounds their number.
  void enqueue_partials(const Request& request, Share targets, std::size_t segments, Share gap,
                        const cl::Buffer* length = nullptr);
  void enqueue_sum(const Request& request, Share targets, const cl::Buffer* length = nullptr);

  const Device& device_;
  Gravity gravity_;
  KernelForm form_;
  std::size_t group_size_;
  std::size_t targets_per_item_;
  cl::Kernel accelerations_;
  cl::Kernel with_potential_;
  cl::Kernel listed_;
  cl::Kernel sum_;
  cl::Kernel find_neighbours_;
  GrowingBuffer partials_;
  GrowingBuffer partial_jerks_;
  LaunchPacer pacer_;
  LaunchPacer neighbours_pacer_;
};

}  // namespace polyglow
