#include "compute/splat/splatter.hpp"

#include <cmath>

#include "kernels/constants.h"

namespace polyglow {
namespace {

cl_float4 pack(glm::vec3 vector, float scalar) {
  return {{vector.x, vector.y, vector.z, scalar}};
}

Grid cells(const cl_uint4& level) {
  return {.width = level.s[0], .height = level.s[1]};
}

}  // namespace

Splatter::Splatter(const Device& device, Precision precision)
    : device_(device),
      program_(device.build("splat.cl", precision)),
      splat_(program_, "splat"),
      flatten_level_(program_, "flatten_level"),
      flatten_image_(program_, "flatten_image"),
      palette_(device.allocate(component_count * sizeof(Appearance), CL_MEM_READ_ONLY)),
      level_table_(device.allocate(PYRAMID_LEVELS * sizeof(cl_uint4), CL_MEM_READ_ONLY)) {}

void Splatter::resize(std::size_t width, std::size_t height) {
  size_ = {width, height};
  levels_.clear();
  std::size_t total = 0;
  for (unsigned level = 0; level < PYRAMID_LEVELS; ++level) {
    const std::size_t columns = divide_up(width, 1U << level) + 2;
    const std::size_t rows = divide_up(height, 1U << level) + 2;
    levels_.push_back(
        {{static_cast<cl_uint>(columns), static_cast<cl_uint>(rows), static_cast<cl_uint>(total), 0}});
    total += columns * rows;
  }
  device_.write(level_table_, 0, levels_.size() * sizeof(cl_uint4), levels_.data());
  pyramid_ = device_.allocate_zeroed(total * 3 * sizeof(cl_ulong));
  flattened_ = device_.allocate((total - levels_[1].s[2]) * sizeof(cl_float4));
}

void Splatter::splat(const DeviceState& state, const Palette& palette, const Projection& projection) {
  // The whole system's light would fill a square as high as the image with 1. A few bodies get less, to stay
  // within the range of a half.
  light_scale_ =
      size_.y * size_.y / float{MEAN_LIGHT} / std::max(static_cast<float>(palette.particle_count), 4096.0F);
  device_.write(palette_, 0, component_count * sizeof(Appearance), palette.components.data());
  const std::size_t count = state.count();
  device_.launch(splat_, {count}, state[Column::position], state[Column::label], state[Column::smoothing],
                 count, palette_, pack(projection.eye, projection.distance),
                 pack(projection.right, size_.x / 2), pack(projection.up, size_.y / 2),
                 pack(projection.forward, projection.focal_length * size_.y), level_table_, pyramid_);
}

void Splatter::flatten(const cl::Buffer& image) {
  for (std::size_t level = PYRAMID_LEVELS - 1; level > 0; --level) {
    device_.launch(flatten_level_, cells(levels_[level]), pyramid_, flattened_, level_table_, level,
                   std::ldexp(light_scale_, -2 * static_cast<int>(level)));
  }
  device_.launch(flatten_image_, cells(levels_[0]), pyramid_, flattened_, level_table_, light_scale_, image);
}

}  // namespace polyglow
