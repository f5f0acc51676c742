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

  const std::vector<glm::dvec4> rows = read_rows(picked, 5 * count, state.precision());
  const auto found = device_.read_all<cl_uint>(marks, count);
  std::vector<SampledParticle> samples;
  for (std::size_t k = 0; k < count; ++k) {
    if (found[k] != 0)
      samples.push_back({input_indices[k], rows[5 * k], rows[5 * k + 3], rows[5 * k + 1],
                         rows[5 * k + 2] + rows[5 * k + 4], rows[5 * k + 2].w, rows[5 * k + 1].w,
                         found[k] - 1});
  }
  return samples;
}

std::vector<glm::dvec4> Sampler::pick_strided(const Shard& state, std::size_t stride, std::size_t count) {
  const std::size_t bytes = count * row_bytes(Column::position, state.precision());
  const auto cleared = [&](GrowingBuffer& buffer) -> const cl::Buffer& {
    device_.fill(buffer.reserve(device_, bytes), cl_uint{0}, 0, bytes);
    return buffer.get();
  };
  device_.launch(pick_strided_, {state.count()}, state[Column::label],
                 static_cast<cl_uint>(state.has(Column::index_high)), state[Column::index_high],
                 state[Column::position], static_cast<cl_uint>(state.extended()),
                 state[Column::position_residue], state.count(), stride, cleared(points_),
                 cleared(residues_));
  std::vector<glm::dvec4> points = read_rows(points_.get(), count, state.precision());
  if (state.extended())
    std::ranges::transform(points, read_rows(residues_.get(), count, state.precision()), points.begin(),
                           std::plus());
  return points;
}

std::vector<glm::dvec4> Sampler::read_rows(const cl::Buffer& buffer, std::size_t count,
                                           Precision precision) const {
  if (precision == Precision::fp64) return device_.read_all<glm::dvec4>(buffer, count);
  const auto narrow = device_.read_all<glm::vec4>(buffer, count);
  return {narrow.begin(), narrow.end()};
}

}  // namespace polyglow
