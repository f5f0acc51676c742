#pragma once

#include <array>

#include "compute/model/restart.hpp"

namespace polyglow {

/// The state is a table with one row a particle, stored by column, in device units.
enum class Column : std::uint8_t {
  position,   ///< real4: position, mass.
  velocity,   ///< real4: velocity, softening.
  force,      ///< real4: acceleration, potential.
  label,      ///< uint2: input index; component in the low byte, then the step of kernels/integrate/motion.h.
  smoothing,  ///< float: a distance to the neighbours, for drawing; 0 if the solver gives none.
  jerk,       ///< real4, for Hermite only.
  outside,    ///< real4, with surroundings only: their acceleration and potential, as last measured.
  position_residue,  ///< float4, in an extended state only: as in kernels/common/extended.h.
  velocity_residue,
};

inline constexpr std::size_t column_count = 9;
/// Those that every state has.
inline constexpr std::array all_columns{Column::position, Column::velocity, Column::force, Column::label,
                                        Column::smoothing};

std::vector<Column> columns_for(const Parameters& parameters, bool extended = false);

constexpr std::size_t row_bytes(Column column, Precision precision) {
  if (column == Column::smoothing) return sizeof(float);
  if (column == Column::label) return 2 * sizeof(std::uint32_t);
  return 4 * (precision == Precision::fp64 ? sizeof(double) : sizeof(float));
}

/// What tells a kernel that the state is `extended`, if it is.
constexpr std::string_view extended_define(bool extended) {
  return extended ? " -D EXTENDED" : "";
}

/// Throws InputError for a particle that fp32 cannot hold beside the others.
void check_range(const Particles& particles, const Units& units);

/// The host's copy of the state, verbatim. Threads may write different rows at once.
class HostState {
 public:
  /// Forces start at 0. Throws as check_range() does. `softenings` is a snapshot's list.
  HostState(const Particles& particles, const Units& units, const Parameters& parameters,
            std::span<const double> softenings = {});

  /// From a checkpoint of those particles.
  HostState(const Particles& particles, const Restart& restart);
  /// Fills the restart's columns.
  void save(Restart& restart) const;

  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return present_; }
  [[nodiscard]] bool has(Column column) const { return std::ranges::count(present_, column) > 0; }
  [[nodiscard]] bool extended() const { return has(Column::position_residue); }
  [[nodiscard]] std::byte* row(Column column, std::size_t index);
  [[nodiscard]] const std::byte* row(Column column, std::size_t index) const;

  /// Gives it residues, or drops them. New ones are 0.
  void set_extended(bool extended);
  /// Sets its residues from the particles that it was made from, which must not have moved.
  void take_residues(const Particles& particles);

  /// Makes each particle find the length of its own step anew, as it does at the start.
  void forget_step_lengths();

  /// Overwrites the positions and velocities of the particles that the state was made from.
  void unpack(Particles& particles) const;
  /// In input order and units. Forces include those from outside.
  [[nodiscard]] std::vector<Force> forces() const;
  [[nodiscard]] std::vector<double> smoothing_lengths() const;
  /// A row's position in input units.
  [[nodiscard]] glm::dvec3 position(std::size_t index) const;
  /// In device units.
  [[nodiscard]] double mass(std::size_t index) const { return get(Column::position, index).scalar; }
  [[nodiscard]] std::size_t input_index(std::size_t index) const;

 private:
  struct Entry {
    glm::dvec3 vector;
    double scalar;
  };
  [[nodiscard]] Entry get(Column column, std::size_t index) const;
  /// With its residue, if there is one.
  [[nodiscard]] glm::dvec3 whole(Column column, Column residue, std::size_t index) const;
  void set(Column column, std::size_t index, Entry entry);

  std::size_t count_;
  Precision precision_;
  Units units_;
  std::vector<Column> present_;
  bool adaptive_;
  std::array<std::vector<std::byte>, column_count> columns_;
};

}  // namespace polyglow
