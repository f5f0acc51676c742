#include "compute/particles/host_state.hpp"

#include <fmt/format.h>

#include <cstring>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>

#include "compute/model/input_error.hpp"
#include "compute/model/large_list.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/physics/softening.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

void check_sizes(const Particles& particles, std::size_t first, const Units& units) {
  const auto too_far = [&](std::size_t row) {
    return !(glm::length(units.to_device(particles[row].position)) < LARGEST_VALUE);
  };
  const std::size_t row = first_row_where(particles.size(), [&](std::size_t own) {
    return too_far(own) || !(glm::length(particles[own].velocity / units.velocity()) < LARGEST_VALUE);
  });
  if (row == particles.size()) return;
  throw InputError(
      fmt::format("particle {} of the input is {} to be simulated with the rest; check its values "
                  "and that {} suits the input's units",
                  first + row + 1, too_far(row) ? "too far away" : "too fast", option_name("G")));
}

}  // namespace

void check_range(const Snapshot& system, const Units& units) {
  system.ranks().together([&] { check_sizes(system.particles, system.first(), units); });
}

HostState::HostState(const Particles& particles, const Units& units, const Parameters& parameters,
                     std::span<const double> softenings, std::size_t first, bool wide_indices,
                     double velocity_factor)
    : count_(particles.size()),
      precision_(parameters.precision),
      units_(units),
      present_(columns_for(parameters, false, wide_indices)),
      adaptive_(parameters.adaptive()) {
  check_sizes(particles, first, units);
  resize(count_);
  for_each_row(count_, [&](std::size_t i) {
    const Particle& particle = particles[i];
    set(Column::position, i, {units.to_device(particle.position), particle.mass / units.mass});
    set(Column::velocity, i,
        {particle.velocity * velocity_factor / units.velocity(),
         softening_of(particles, i, softenings, parameters) / units.length});
    const std::array label{static_cast<std::uint32_t>(first + i),
                           static_cast<std::uint32_t>(particle.component.index())};
    std::memcpy(row(Column::label, i), label.data(), sizeof label);
    const auto high = static_cast<std::uint32_t>((first + i) >> 32U);
    if (wide_indices) std::memcpy(row(Column::index_high, i), &high, sizeof high);
  });
}

HostState HostState::of_slice(const Snapshot& system, const Units& units, const Parameters& parameters) {
  return {system.particles,
          units,
          parameters,
          system.softenings,
          system.first(),
          has_wide_indices(system.count()),
          peculiar_factor(system, system.time)};
}

HostState::HostState(const Snapshot& checkpoint)
    : HostState(of_slice(checkpoint, checkpoint.restart->units, checkpoint.restart->parameters)) {
  const Restart& restart = *checkpoint.restart;
  set_extended(restart.run_state.extended);
  for (const Column column : present_) {
    if (info_of(column).dataset.empty()) continue;
    const std::vector<std::byte>& saved = restart.columns.at(index_of(column));
    std::vector<std::byte>& own = columns_.at(index_of(column));
    if (saved.size() != own.size()) throw std::logic_error("the restart is of other particles");
    for_each_run(own.size(), [&](Share run) { std::memcpy(&own[run.first], &saved[run.first], run.count); });
  }
  for (std::size_t i = 0; i < std::min(restart.strides.size(), count_); ++i) {
    const std::uint32_t word =
        (restart.strides[i] & ~0xffU) | static_cast<std::uint32_t>(checkpoint.particles[i].component.index());
    std::memcpy(row(Column::label, i) + sizeof word, &word, sizeof word);
  }
}

HostState HostState::at_rest(std::size_t count, const Parameters& parameters) {
  HostState state({}, {}, parameters);
  state.resize(count);
  for_each_row(count, [&](std::size_t i) {
    const std::array label{static_cast<std::uint32_t>(i), std::uint32_t{0}};
    std::memcpy(state.row(Column::label, i), label.data(), sizeof label);
  });
  return state;
}

void HostState::place(std::size_t index, glm::dvec3 position, double mass) {
  const glm::dvec3 own = units_.to_device(position);
  set(Column::position, index, {own, mass / units_.mass});
  set_residue(Column::position, Column::position_residue, index, own);
}

HostState HostState::empty_like(std::size_t count) const {
  HostState state({}, units_, {.precision = precision_});
  state.present_ = present_;
  state.adaptive_ = adaptive_;
  state.resize(count);
  return state;
}

void HostState::resize(std::size_t count) {
  count_ = count;
  // The columns of a large state are cleared side by side.
  for_each_index(present_.size(), count > rows_for_thread ? 1 : column_count, [&](std::size_t k) {
    resize_large(columns_.at(index_of(present_[k])), count * row_bytes(present_[k], precision_));
  });
}

void HostState::save(Restart& restart, std::size_t first) const {
  for (const Column column : present_) {
    if (info_of(column).dataset.empty()) continue;
    std::vector<std::byte>& saved = restart.columns.at(index_of(column));
    const std::size_t bytes = row_bytes(column, precision_);
    resize_large(saved, count_ * bytes);
    for_each_row(count_, [&](std::size_t i) {
      std::memcpy(&saved[(input_index(i) - first) * bytes], row(column, i), bytes);
    });
  }
  restart.strides.resize(adaptive_ ? count_ : 0);
  for (std::size_t i = 0; i < restart.strides.size(); ++i)
    std::memcpy(&restart.strides[input_index(i) - first], row(Column::label, i) + sizeof(std::uint32_t),
                sizeof(std::uint32_t));
}

void HostState::set_extended(bool extended) {
  for (const ColumnInfo& info : column_table) {
    if (info.need != ColumnInfo::Need::extended_precision) continue;
    const Column column = info.column;
    std::erase(present_, column);
    if (extended) present_.push_back(column);
    columns_.at(index_of(column)) =
        std::vector<std::byte>(extended ? count_ * row_bytes(column, precision_) : 0);
  }
}

void HostState::take_residues(const Snapshot& system) {
  const Particles& particles = system.particles;
  const double factor = peculiar_factor(system, system.time);
  for_each_row(count_, [&](std::size_t i) {
    const Particle& particle = particles[i];
    set_residue(Column::position, Column::position_residue, i, units_.to_device(particle.position));
    set_residue(Column::velocity, Column::velocity_residue, i,
                particle.velocity * factor / units_.velocity());
  });
}

void HostState::forget_step_lengths() {
  for (std::size_t i = 0; i < count_; ++i) {
    std::array<std::uint32_t, 2> label{};
    std::memcpy(label.data(), row(Column::label, i), sizeof label);
    label[1] &= 0xffU;
    std::memcpy(row(Column::label, i), label.data(), sizeof label);
  }
}

void HostState::reverse_time() {
  units_.time = -units_.time;
  for (const Column column : {Column::velocity, Column::velocity_residue, Column::jerk}) {
    if (!has(column)) continue;
    for_each_row(count_, [&](std::size_t i) {
      const Entry entry = get(column, i);
      set(column, i, {-entry.vector, entry.scalar});
    });
  }
  forget_step_lengths();
}

void HostState::kick(std::span<const glm::dvec3> changes, double velocity_factor) {
  for_each_row(count_, [&](std::size_t i) {
    const glm::dvec3 velocity = whole(Column::velocity, Column::velocity_residue, i) +
                                changes[input_index(i)] * velocity_factor / units_.velocity();
    if (!(glm::length(velocity) < LARGEST_VALUE))
      throw InputError(fmt::format("the kick of particle {} is not finite, or is far too large; correct it",
                                   input_index(i) + 1));
    set(Column::velocity, i, {velocity, get(Column::velocity, i).scalar});
    set_residue(Column::velocity, Column::velocity_residue, i, velocity);
  });
}

std::byte* HostState::row(Column column, std::size_t index) {
  return columns_.at(index_of(column)).data() + index * row_bytes(column, precision_);
}

const std::byte* HostState::row(Column column, std::size_t index) const {
  return columns_.at(index_of(column)).data() + index * row_bytes(column, precision_);
}

void HostState::unpack(Particles& particles, std::size_t first, const Box& box,
                       double velocity_factor) const {
  for_each_row(count_, [&](std::size_t i) {
    Particle& particle = particles[input_index(i) - first];
    particle.position = box.periodic() ? box.wrapped(position(i)) : position(i);
    particle.velocity =
        whole(Column::velocity, Column::velocity_residue, i) * units_.velocity() / velocity_factor;
  });
}

std::vector<Force> HostState::forces(std::size_t first) const {
  std::vector<Force> forces;
  resize_large(forces, count_);
  for_each_row(count_, [&](std::size_t i) { forces[input_index(i) - first] = force(i); });
  return forces;
}

Force HostState::force(std::size_t index) const {
  Entry sum = get(Column::force, index);
  if (!columns_[index_of(Column::external)].empty()) {
    const Entry external = get(Column::external, index);
    sum = {sum.vector + external.vector, sum.scalar + external.scalar};
  }
  return {sum.vector * units_.acceleration(), sum.scalar * units_.potential()};
}

glm::dvec3 HostState::position(std::size_t index) const {
  return units_.from_device(whole(Column::position, Column::position_residue, index));
}

std::size_t HostState::input_index(std::size_t index) const {
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  std::memcpy(&low, row(Column::label, index), sizeof low);
  if (!columns_[index_of(Column::index_high)].empty())
    std::memcpy(&high, row(Column::index_high, index), sizeof high);
  return std::size_t{high} << 32U | low;
}

HostState::Entry HostState::get(Column column, std::size_t index) const {
  glm::dvec4 wide{0};
  if (precision_ == Precision::fp64) {
    std::memcpy(&wide, row(column, index), sizeof wide);
  } else {
    glm::vec4 narrow{0};
    std::memcpy(&narrow, row(column, index), sizeof narrow);
    wide = narrow;
  }
  return {glm::dvec3(wide), wide.w};
}

glm::dvec3 HostState::whole(Column column, Column residue, std::size_t index) const {
  const glm::dvec3 nearest = get(column, index).vector;
  return columns_.at(index_of(residue)).empty() ? nearest : nearest + get(residue, index).vector;
}

void HostState::set(Column column, std::size_t index, Entry entry) {
  const glm::dvec4 wide(entry.vector, entry.scalar);
  if (precision_ == Precision::fp64) {
    std::memcpy(row(column, index), &wide, sizeof wide);
  } else {
    const glm::vec4 narrow(wide);
    std::memcpy(row(column, index), &narrow, sizeof narrow);
  }
}

void HostState::set_residue(Column column, Column residue, std::size_t index, glm::dvec3 vector) {
  if (!columns_[index_of(residue)].empty()) set(residue, index, {vector - get(column, index).vector, 0});
}

}  // namespace polyglow
