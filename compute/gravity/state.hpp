#pragma once

#include <array>

#include "compute/model/restart.hpp"

namespace polyglow {

/// The state is a table with one row a particle, stored by column, in device units.
enum class Column : std::uint8_t {
  position,   ///< real4: position, mass.
  velocity,   ///< real4: velocity, softening.
  force,      ///< real4: acceleration, potential.
  label,      ///< uint2: input index; component in the low byte, with the rest kept for a time-step level.
  smoothing,  ///< float: a distance to the neighbours, for drawing; 0 if the solver gives none.
};
inline constexpr std::array all_columns{Column::position, Column::velocity, Column::force, Column::label,
                                        Column::smoothing};

constexpr std::size_t row_bytes(Column column, Precision precision) {
  if (column == Column::smoothing) return sizeof(float);
  if (column == Column::label) return 2 * sizeof(std::uint32_t);
  return 4 * (precision == Precision::fp64 ? sizeof(double) : sizeof(float));
}

/// Throws InputError for a particle that fp32 cannot hold beside the others.
void check_range(const Particles& particles, const Units& units);

/// The host's copy of the state, verbatim. Threads may write different rows at once.
class State {
 public:
  /// Forces start at 0. Throws as check_range() does.
  State(const Particles& particles, const Units& units, const Parameters& parameters);

  /// From a checkpoint of those particles.
  State(const Particles& particles, const Restart& restart);
  /// Fills the restart's columns.
  void save(Restart& restart) const;

  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] std::byte* row(Column column, std::size_t index);
  [[nodiscard]] const std::byte* row(Column column, std::size_t index) const;

  /// Overwrites the positions and velocities of the particles that the state was made from.
  void unpack(Particles& particles) const;
  /// In input order and units.
  [[nodiscard]] std::vector<Force> forces() const;
  [[nodiscard]] std::vector<double> smoothing_lengths() const;
  /// A row's position in input units.
  [[nodiscard]] glm::dvec3 position(std::size_t index) const;
  [[nodiscard]] std::size_t input_index(std::size_t index) const;

 private:
  struct Entry {
    glm::dvec3 vector;
    double scalar;
  };
  [[nodiscard]] Entry get(Column column, std::size_t index) const;
  void set(Column column, std::size_t index, Entry entry);

  std::size_t count_;
  Precision precision_;
  Units units_;
  std::array<std::vector<std::byte>, all_columns.size()> columns_;
};

}  // namespace polyglow
