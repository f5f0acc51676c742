#include "compute/splat/tagging.hpp"

#include <cmath>

namespace polyglow {
namespace {

static_assert(static_cast<int>(TagTest::field) == TAG_FIELD);

glm::dvec4 limits_on_device(const TagQuery& query, const Units& units) {
  switch (query.test) {
    case TagTest::box:
      return query.limits;
    case TagTest::distance:
      return query.limits / units.length;
    case TagTest::speed:
      return query.limits / units.speed();
    case TagTest::mass:
      return query.limits / units.mass;
    case TagTest::density:
      return query.limits * (std::pow(units.length / lengths_per_spacing, 3) / units.mass);
    case TagTest::field:
      return query.limits / query.field->unit;
    default:
      return (query.limits - units.origin[static_cast<int>(query.test) - TAG_X]) / units.length;
  }
}

}  // namespace

std::vector<std::uint32_t> find_tagged(const Device& device, const Shard& state, const cl::Buffer& lengths,
                                       const Palette& palette, const Units& units,
                                       const Visibility& visibility, const TagQuery& query) {
  std::vector<float> masses(component_count, -1);
  for (std::size_t component = 0; component < component_count; ++component) {
    const ComponentSummary& summary = palette.summaries.at(component);
    const bool dark = component % type_count == static_cast<std::size_t>(ParticleType::halo);
    if (summary.count > 0 && !visibility.look.of(component).hidden && (query.dark_matter || !dark))
      masses[component] = static_cast<float>(summary.mass / static_cast<double>(summary.count) / units.mass);
  }
  const std::size_t words = divide_up(palette.particle_count, 32);
  const cl::Buffer table = device.upload(masses);
  const cl::Buffer tested = query.field ? device.upload(query.field->values) : cl::Buffer();
  const cl::Buffer found = device.allocate_zeroed(words * sizeof(cl_uint));
  const glm::vec4 limits = glm::clamp(limits_on_device(query, units), -3e38, 3e38);
  const glm::vec3 centre = units.to_device(query.centre);
  const auto [eye, right, up, forward] = visibility.projection.packed(visibility.size);
  const MarkArguments& marks = visibility.marks;
  cl::Kernel kernel(device.build("tagging.cl", state.precision()), "tag_particles");
  device.launch(kernel, {state.count()}, state[Column::position], state[Column::velocity],
                state[Column::label], lengths, state.count(), table, eye, right, up, forward,
                visibility.projection.bounds, marks.tags, marks.values, marks.filter,
                static_cast<cl_uint>(query.test), cl_float4{{limits.x, limits.y, limits.z, limits.w}},
                cl_float4{{centre.x, centre.y, centre.z, 0}}, tested, found);
  return device.read_all<std::uint32_t>(found, words);
}

}  // namespace polyglow
