#include "compute/splat/splatter.hpp"

#include <cmath>

namespace polyglow {
namespace {

static_assert(component_count == PALETTE_COMPONENTS);

Grid cells(const cl_uint4& level, std::size_t rim = 0) {
  return {.width = level.s[0] - 2 * rim, .height = level.s[1] - 2 * rim};
}

}  // namespace

Splatter::Splatter(const Device& device, Precision precision)
    : device_(device),
      splat_(device.build("splat.cl", precision), "splat"),
      flattening_(device.build("flatten.cl", Precision::fp32)),
      flatten_level_(flattening_, "flatten_level"),
      blur_level_(flattening_, "blur_level"),
      flatten_image_(flattening_, "flatten_image"),
      palette_(device.allocate(component_count * sizeof(Appearance) + most_obstacles * sizeof(glm::vec4),
                               CL_MEM_READ_ONLY)),
      parameters_(device.allocate(sizeof(SplatParameters), CL_MEM_READ_ONLY)),
      level_table_(device.allocate(PYRAMID_LEVELS * sizeof(cl_uint4), CL_MEM_READ_ONLY)) {}

void Splatter::resize(std::size_t width, std::size_t height) {
  size_ = {width, height};
  levels_.clear();
  const auto top = static_cast<cl_uint>(top_level(static_cast<int>(height)));
  std::size_t total = 0;
  for (unsigned level = 0; level <= top; ++level) {
    const std::size_t columns = divide_up(width, 1U << level) + std::size_t{2} * PYRAMID_MARGIN;
    const std::size_t rows = divide_up(height, 1U << level) + std::size_t{2} * PYRAMID_MARGIN;
    levels_.push_back(
        {{static_cast<cl_uint>(columns), static_cast<cl_uint>(rows), static_cast<cl_uint>(total), top}});
    total += columns * rows;
  }
  device_.write(level_table_, 0, levels_.size() * sizeof(cl_uint4), levels_.data());
  pyramid_ = sharp_ = blurred_ = cl::Buffer();
  pyramid_ = device_.allocate_zeroed(total * 3 * sizeof(cl_ulong));
  sharp_ = device_.allocate(std::size_t{levels_[1].s[0]} * levels_[1].s[1] * sizeof(cl_float4));
  blurred_ = device_.allocate((total - levels_[1].s[2]) * sizeof(cl_float4));
}

void Splatter::splat(const Shard& state, const Palette& palette, const Projection& projection,
                     const SplatParameters& parameters, const cl::Buffer* lengths,
                     const MarkArguments& marks) {
  wide_ = parameters.quantity == SHOW_PROJECTION;
  // The whole system's mass, or its light, would fill a square as high as the image with 1.
  light_scale_ = size_.y * size_.y / (wide_ ? WHOLE_MASS : palette.whole_light());
  device_.enqueue_write(palette_, 0, std::as_bytes(std::span(palette.components.data(), component_count)));
  device_.enqueue_write(palette_, component_count * sizeof(Appearance),
                        std::as_bytes(std::span(palette.spheres)));
  device_.enqueue_write(parameters_, 0, std::as_bytes(std::span(&parameters, 1)));

  const auto [eye, right, up, forward] = projection.packed(size_);
  device_.launch(splat_, {state.count()}, state[Column::position], state[Column::velocity],
                 state[Column::force], state[Column::label],
                 lengths != nullptr ? *lengths : state[Column::smoothing], state.count(), palette_,
                 parameters_, eye, right, up, forward, projection.bounds, marks.tags, marks.values,
                 marks.filter, level_table_, pyramid_);
}

void Splatter::flatten(const cl::Buffer& image) {
  for (std::size_t level = levels_.size() - 1; level > 0; --level) {
    device_.launch(flatten_level_, cells(levels_[level]), pyramid_, blurred_, level_table_, level,
                   std::ldexp(light_scale_, -2 * static_cast<int>(level)), sharp_);
    device_.launch(blur_level_, cells(levels_[level], 1), sharp_, level_table_, level, blurred_);
  }
  device_.launch(flatten_image_, cells(levels_[0]), pyramid_, blurred_, level_table_, light_scale_,
                 wide_ ? 1U : 0U, image);
}

}  // namespace polyglow
