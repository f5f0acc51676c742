#include "compute/gravity/sparse/particle_groups.hpp"

namespace polyglow {
namespace {

constexpr std::size_t large_group_size = std::size_t{GROUP_FAN} * GROUP_FAN;

}  // namespace

ParticleGroups::ParticleGroups(const Device& device, const cl::Program& program, Tree& tree)
    : device_(device),
      tree_(tree),
      place_rows_(program, "place_rows"),
      fit_groups_(program, "fit_groups"),
      listed_(device.allocate(sizeof(cl_uint))) {}

void ParticleGroups::place_rows(const Shard& state, const cl::Buffer& rows, const cl::Buffer& targets) {
  const std::size_t first = tree_.own_particles().first;
  own_ = {(tree_.sorted_range().origin + first) % large_group_size, state.count()};
  filled_ = own_.end();
  const std::size_t padded_end = round_up(own_.end(), large_group_size);
  tree_.reserve(padded_end, state.count());
  device_.fill(listed_, cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(place_rows_, {.width = divide_up(padded_end - own_.first, PLACED_ROWS), .group = 256},
                 state.next_positions(), state.next_position_residues(), state[Column::velocity],
                 state.acceleration_sizes(), tree_.places(), state.count(), own_.first - first, own_.end(),
                 padded_end, particles(), listed_, rows, targets);
}

Share ParticleGroups::head() const {
  const std::size_t end = std::min(round_up(own_.first, large_group_size), own_.end());
  return {own_.first * tree_.particle_quads(), (end - own_.first) * tree_.particle_quads()};
}

void ParticleGroups::append_head(const cl::Buffer& buffer, Share quads) {
  const std::size_t bytes = tree_.particle_quads() * sizeof(Quad);
  const std::size_t taken =
      std::min(quads.count / tree_.particle_quads(), round_up(filled_, large_group_size) - filled_);
  device_.copy(buffer, particles(), taken * bytes, quads.first * sizeof(Quad), filled_ * bytes);
  filled_ += taken;
}

std::size_t ParticleGroups::fit(std::size_t granule) {
  const auto first = static_cast<cl_uint>(divide_up(own_.first, large_group_size));
  const auto end = static_cast<cl_uint>(divide_up(own_.end(), large_group_size));
  const std::size_t small = std::size_t{end} * GROUP_FAN;
  const std::size_t large = round_up(end, granule);
  const std::size_t bytes = (2 * tree_.particle_quads() + 1) * sizeof(Quad);
  small_groups_.reserve(device_, small * bytes);
  large_groups_.reserve(device_, large * bytes);
  device_.launch(fit_groups_, {small}, particles(), cl_uint{1},
                 cl_uint2{{first * GROUP_FAN, end * GROUP_FAN}}, small, small_groups());
  device_.launch(fit_groups_, {.width = large, .group = 32}, small_groups(), cl_uint{0},
                 cl_uint2{{first, end}}, large, large_groups());
  return large;
}

}  // namespace polyglow
