#pragma once

#include <array>

#include "compute/model/run/columns.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {

/// Throws InputError for a particle that fp32 cannot hold beside the others.
void check_range(const Snapshot& system, const Units& units);

/// The host's copy of some rows of a system's state, with exactly the bits that the devices hold. A process
/// that runs alone has all of them. Rows are in no particular order, and each has its input index. Several
/// threads may write different rows at once.
///
/// Lists in input order start at the index `first`. They are for a state whose rows are a range of the input.
/// A `velocity_factor` is the peculiar_factor() of the input, since a comoving state has peculiar velocities.
class HostState {
 public:
  /// Converts particles to device units, with forces of 0. Throws as check_range() does. `softenings` is the
  /// snapshot's own list, if it has one.
  HostState(const Particles& particles, const Units& units, const Parameters& parameters,
            std::span<const double> softenings = {}, std::size_t first = 0, bool wide_indices = false,
            double velocity_factor = 1);
  /// Converts this process's slice of a system.
  static HostState of_slice(const Snapshot& system, const Units& units, const Parameters& parameters);
  /// Restores this process's slice of a checkpoint.
  explicit HostState(const Snapshot& checkpoint);

  /// Returns a state of so many particles at rest, in input order. Each must be placed and softened next.
  static HostState at_rest(std::size_t count, const Parameters& parameters);
  /// Sets the units of such a state.
  void set_units(const Units& units) { units_ = units; }
  /// These two set one of its rows, from values in the input's units.
  void place(std::size_t index, glm::dvec3 position, double mass);
  void soften(std::size_t index, double softening) {
    set(Column::velocity, index, {glm::dvec3(0), softening / units_.length});
  }

  /// Returns a state with the same columns and that many rows, whose contents are not set.
  [[nodiscard]] HostState empty_like(std::size_t count) const;
  /// Changes the number of rows. The contents of new ones are not set.
  void resize(std::size_t count);

  /// Fills the restart's columns, in input order.
  void save(Restart& restart, std::size_t first = 0) const;

  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t bytes() const {
    std::size_t all = 0;
    for (const std::vector<std::byte>& column : columns_) all += column.size();
    return all;
  }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return present_; }
  [[nodiscard]] bool has(Column column) const { return std::ranges::count(present_, column) > 0; }
  [[nodiscard]] bool extended() const { return has(Column::position_residue); }
  [[nodiscard]] std::byte* row(Column column, std::size_t index);
  [[nodiscard]] const std::byte* row(Column column, std::size_t index) const;

  /// Adds the columns of residues, filled with 0, or drops them.
  void set_extended(bool extended);
  /// Sets its residues from the particles that it was just made from.
  void take_residues(const Snapshot& system);

  /// Makes each particle find the length of its own step anew, as it does at the start.
  void forget_step_lengths();

  /// Changes the sign of the unit of time, and of the velocities and jerks with it. The particles then
  /// retrace their paths.
  void reverse_time();
  /// Adds to each particle's velocity. The changes are in the input's order and units.
  void kick(std::span<const glm::dvec3> changes, double velocity_factor = 1);

  /// Overwrites the positions and velocities of the particles that the state was made from.
  void unpack(Particles& particles, std::size_t first = 0, const Box& box = {},
              double velocity_factor = 1) const;
  /// Returns the forces in the input's order and units, with the external ones included.
  [[nodiscard]] std::vector<Force> forces(std::size_t first = 0) const;
  [[nodiscard]] Force force(std::size_t index) const;
  /// Returns a row's position in the input's units.
  [[nodiscard]] glm::dvec3 position(std::size_t index) const;
  /// Returns a row's mass in device units.
  [[nodiscard]] double mass(std::size_t index) const { return get(Column::position, index).scalar; }
  [[nodiscard]] std::size_t input_index(std::size_t index) const;

 private:
  struct Entry {
    glm::dvec3 vector;
    double scalar;
  };
  [[nodiscard]] Entry get(Column column, std::size_t index) const;
  /// Returns a vector with its residue added, if the state has residues.
  [[nodiscard]] glm::dvec3 whole(Column column, Column residue, std::size_t index) const;
  void set(Column column, std::size_t index, Entry entry);
  /// Sets the residue of a vector that was just set, if the state has residues.
  void set_residue(Column column, Column residue, std::size_t index, glm::dvec3 vector);

  std::size_t count_;
  Precision precision_;
  Units units_;
  std::vector<Column> present_;
  bool adaptive_;
  std::array<std::vector<std::byte>, column_count> columns_;
};

}  // namespace polyglow
