#pragma once

#include <glm/vec4.hpp>

#include "compute/particles/shard.hpp"

namespace polyglow {

/// One particle of a sample, in device units.
struct SampledParticle {
  std::size_t input_index = 0;
  /// The two parts in which a device holds the position. Their sum may have more digits than a double.
  glm::dvec3 rounded_position{0};
  glm::dvec3 position_residue{0};
  glm::dvec3 acceleration{0};
  glm::dvec3 velocity{0};
  double smoothing = 0;
  double softening = 0;
  std::size_t row = 0;  ///< Its row in the shard of the worker that has it.

  [[nodiscard]] glm::dvec3 position() const { return rounded_position + position_residue; }
};

/// Finds particles by their input index, wherever migration has put them. The device outlives it.
class Sampler {
 public:
  Sampler(const Device& device, Precision precision)
      : device_(device),
        pick_(device.build("sample.cl", precision), "pick"),
        pick_strided_(device.build("sample.cl", precision), "pick_strided") {}

  /// Returns those of the wanted particles that are this worker's own. `input_indices` must be sorted.
  /// `lengths`, if given, replace the state's smoothing lengths.
  std::vector<SampledParticle> pick(const Shard& state, std::span<const std::size_t> input_indices,
                                    const cl::Buffer* lengths = nullptr);
  /// Returns the position and the mass of the `count` particles whose input indices are multiples of the
  /// stride. Those of other workers are 0.
  std::vector<glm::dvec4> pick_strided(const Shard& state, std::size_t stride, std::size_t count);

 private:
  [[nodiscard]] std::vector<glm::dvec4> read_rows(const cl::Buffer& buffer, std::size_t count,
                                                  Precision precision) const;

  const Device& device_;
  cl::Kernel pick_;
  cl::Kernel pick_strided_;
  GrowingBuffer points_;
  GrowingBuffer residues_;
};

}  // namespace polyglow
