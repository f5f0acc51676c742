#include "compute/splat/picking.hpp"

#include <bit>

namespace polyglow {

std::optional<Hit> point_at(const Device& device, const Shard& state, const Projection& projection,
                            glm::vec2 size, glm::vec2 pixel, std::vector<float> penalties) {
  const float reach = size.y / 40;
  for (float& penalty : penalties) penalty *= reach;
  cl::Kernel kernel(device.build("picking.cl", state.precision()), "point_at");
  const cl::Buffer table = device.upload(penalties);
  const cl::Buffer found = device.upload(std::vector<cl_uint>(2, UINT32_MAX));
  const auto [eye, right, up, forward] = projection.packed(size);
  for (const cl_uint second : {0U, 1U})
    device.launch(kernel, {state.count()}, state[Column::position], state[Column::label], state.count(),
                  table, eye, right, up, forward, cl_float2{{pixel.x, pixel.y}}, reach, second, found);
  const auto best = device.read_all<cl_uint>(found, 2);
  if (best[1] == UINT32_MAX) return std::nullopt;
  return Hit{std::bit_cast<float>(best[0]), best[1]};
}

}  // namespace polyglow
