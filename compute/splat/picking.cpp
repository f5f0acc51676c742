#include "compute/splat/picking.hpp"

#include <bit>

namespace polyglow {

std::optional<Hit> point_at(const Device& device, const Shard& state, const Projection& projection,
                            glm::vec2 size, glm::vec2 pixel, std::vector<float> penalties,
                            const MarkArguments& marks) {
  const float reach = size.y / 40;
  for (float& penalty : penalties) penalty *= reach;
  cl::Kernel kernel(device.build("picking.cl", state.precision()), "point_at");
  const cl::Buffer table = device.upload(penalties);
  const cl::Buffer found = device.upload(std::vector<cl_uint>(3, UINT32_MAX));
  const auto [eye, right, up, forward] = projection.packed(size);
  for (const cl_uint pass : {0U, 1U, 2U})
    device.launch(kernel, {state.count()}, state[Column::position], state[Column::label],
                  static_cast<cl_uint>(state.has(Column::index_high)), state[Column::index_high],
                  state.count(), table, eye, right, up, forward, projection.bounds, marks.tags, marks.values,
                  marks.filter, cl_float2{{pixel.x, pixel.y}}, reach, pass, found);
  const auto best = device.read_all<cl_uint>(found, 3);
  if (best[1] == UINT32_MAX) return std::nullopt;
  return Hit{std::bit_cast<float>(best[0]), std::size_t{best[1]} << 32U | best[2]};
}

}  // namespace polyglow
