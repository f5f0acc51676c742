#pragma once

#include "compute/tree/tree.hpp"

namespace polyglow {

/// The two levels of groups of kernels/gravity/sparse/group_record.h. They keep the order of the last tree,
/// and are fitted again to the predicted positions in each substep. The device and the tree outlive it.
///
/// Groups start at fixed places in the whole system's order, so they do not depend on the split. A large
/// group belongs to the worker that has its first particle. A worker's particles that come before its first
/// group are its *head*, which it sends to that group's owner.
class ParticleGroups {
 public:
  /// `program` is groups.cl.
  ParticleGroups(const Device& device, const cl::Program& program, Tree& tree);

  /// Overwrites the tree's particles with the shard's, and lists those that are due in `rows` and `targets`.
  /// The shard's rows must be the tree's own particles.
  void place_rows(const Shard& state, const cl::Buffer& rows, const cl::Buffer& targets);
  /// The quads of particles() that hold this worker's head.
  [[nodiscard]] Share head() const;
  /// Offers the head of the next worker, which is in these quads of a buffer. The last group takes from it
  /// what it still lacks.
  void append_head(const cl::Buffer& buffer, Share quads);
  /// Fits the groups. Massless ones pad the large groups to a multiple of `granule`. Returns their number.
  std::size_t fit(std::size_t granule);

  [[nodiscard]] const cl::Buffer& particles() const { return tree_.particles(); }
  [[nodiscard]] const cl::Buffer& small_groups() const { return small_groups_.get(); }
  [[nodiscard]] const cl::Buffer& large_groups() const { return large_groups_.get(); }

 private:
  const Device& device_;
  Tree& tree_;
  cl::Kernel place_rows_;
  cl::Kernel fit_groups_;
  cl::Buffer listed_;
  GrowingBuffer small_groups_;
  GrowingBuffer large_groups_;
  Share own_;               ///< Where the worker's own particles are in particles().
  std::size_t filled_ = 0;  ///< Where the next head goes.
};

}  // namespace polyglow
