#include "compute/particles/sampler.hpp"

#include <glm/vec4.hpp>

namespace polyglow {

std::vector<SampledParticle> Sampler::pick(const Shard& state, std::span<const std::size_t> input_indices,
                                           const cl::Buffer* lengths) {
  const std::size_t count = input_indices.size();
  const cl::Buffer wanted = device_.upload(std::vector<cl_ulong>(input_indices.begin(), input_indices.end()));
  const cl::Buffer picked =
      device_.allocate_zeroed(5 * count * row_bytes(Column::position, state.precision()));
  const cl::Buffer marks = device_.allocate_zeroed(count * sizeof(cl_uint));
  device_.launch(pick_, {state.count()}, state[Column::label],
                 static_cast<cl_uint>(state.has(Column::index_high)), state[Column::index_high],
                 state[Column::position], state[Column::force], state[Column::velocity],
                 lengths != nullptr ? *lengths : state[Column::smoothing],
                 static_cast<cl_uint>(state.extended()), state[Column::position_residue],
                 state[Column::velocity_residue], state.count(), wanted, count, picked, marks);

  std::vector<glm::dvec4> rows;
  if (state.precision() == Precision::fp64) {
    rows = device_.read_all<glm::dvec4>(picked, 5 * count);
  } else {
    for (const glm::vec4 row : device_.read_all<glm::vec4>(picked, 5 * count)) rows.emplace_back(row);
  }
  const auto found = device_.read_all<cl_uint>(marks, count);
  std::vector<SampledParticle> samples;
  for (std::size_t k = 0; k < count; ++k) {
    if (found[k] != 0)
      samples.push_back({input_indices[k], rows[5 * k] + rows[5 * k + 3], rows[5 * k + 1],
                         rows[5 * k + 2] + rows[5 * k + 4], rows[5 * k + 2].w, rows[5 * k + 1].w,
                         rows[5 * k].w});
  }
  return samples;
}

}  // namespace polyglow
