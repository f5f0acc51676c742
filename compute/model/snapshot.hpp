#pragma once

#include <array>
#include <memory>

#include "compute/model/particles.hpp"
#include "compute/model/ranks/slice.hpp"
#include "compute/model/run/lineage.hpp"
#include "compute/model/units/cosmology.hpp"
#include "compute/model/units/physical_units.hpp"
#include "compute/model/view/look.hpp"

namespace polyglow {

class FileFields;
class LinearSpectrum;
struct Restart;

/// How a system is shown at first. What is not set is automatic.
struct ViewSettings {
  std::optional<glm::dvec3> target{};
  std::optional<glm::dvec3> from{};  ///< The direction from the target to the camera.
  glm::dvec3 up{0, 0, 1};
  std::optional<double> distance{};
  double exposure = 0;  ///< It is in photographic stops.
  bool colour_by_worker = false;
  /// The colour of each group in linear RGB. Black stands for the group's usual colours.
  std::array<glm::dvec3, group_count> colours{};
  Colouring colouring = Colouring::component;  ///< It is ignored while `colour_by_worker` is set.
  Look look{};
  std::vector<Keyframe> path{};                  ///< The camera's keyframes are in order of time.
  std::array<std::string, group_count> names{};  ///< Those of the groups, which may be empty.

  [[nodiscard]] Colouring chosen_colouring() const {
    return colour_by_worker ? Colouring::worker : colouring;
  }
  void colour_by(Colouring chosen) {
    colour_by_worker = chosen == Colouring::worker;
    if (!colour_by_worker) colouring = chosen;
  }
  /// Does what colour_by() does, and also drops the colour range if that was for another quantity.
  void recolour(Colouring chosen) {
    if (chosen != chosen_colouring()) look.range.reset();
    colour_by(chosen);
  }
  bool operator==(const ViewSettings&) const = default;
};

/// Monaghan and Lattanzio's cubic spline is Newtonian beyond spline_reach times the softening, and has the
/// same depth at its centre as Plummer's kernel.
enum class SofteningKernel : std::uint8_t { plummer, spline };
inline constexpr std::array<std::string_view, 2> kernel_names{"plummer", "spline"};
inline constexpr double spline_reach = 2.8;

constexpr std::string_view name_of(SofteningKernel kernel) {
  return kernel_names.at(static_cast<std::size_t>(kernel));
}

/// A system at one instant. In a cluster it is divided: each rank has its slice of the particles and of every
/// list with an entry for each, and all ranks have the same of everything else. A function that takes a
/// divided snapshot is collective, and its result does not depend on the number of ranks.
struct Snapshot {
  Particles particles;
  double time = 0;  ///< With a cosmology, it is the scale factor.
  /// G and `units` are for physical values, even if the snapshot holds comoving ones.
  double gravitational_constant = 1;
  /// The softening of all particles, if they have the same. Softenings are Plummer-equivalent.
  std::optional<double> softening{};

  // Each of these three lists is empty, or has an entry for each particle.
  std::vector<double> softenings{};  ///< An entry of 0 means that it is not known.
  std::vector<double> potentials{};
  std::vector<glm::dvec3> accelerations{};

  bool unsigned_ids = false;  ///< If it is set, negative ids stand for those from 2^63 up.
  std::optional<PhysicalUnits> units{};
  double box_size = 0;
  std::optional<Cosmology> cosmology{};
  ViewSettings view_settings{};
  /// Only a checkpoint, or another HDF5 output of a run, has this.
  std::shared_ptr<const Restart> restart{};
  SofteningKernel kernel = SofteningKernel::plummer;  ///< The softenings are meant for this kernel.
  /// A group's bit is set if a scene sampled its particles from a smooth model.
  std::uint32_t sampled_groups = 0;
  /// It identifies the run that led to this state, and is empty for other inputs.
  Lineage lineage{};
  std::optional<Slice> division{};  ///< It is set if this process has only a slice of the system.
  /// A run takes the box as periodic. Many isolated systems state a box too, so a side alone does not say so.
  bool periodic = false;
  /// Below this redshift, the softenings keep their physical lengths. Those above are the present ones.
  std::optional<double> softening_redshift{};
  std::shared_ptr<const LinearSpectrum> linear_spectrum{};  ///< Only a box that a scene has made has this.
  /// It is set if the particles come from a file with other fields, and are all in this process.
  std::shared_ptr<const FileFields> file_fields{};

  [[nodiscard]] Slice slice() const { return division.value_or(Slice(particles.size())); }
  /// The number of particles of the whole system.
  [[nodiscard]] std::size_t count() const { return slice().count(); }
  /// The input index of this process's first particle.
  [[nodiscard]] std::size_t first() const { return slice().own().first; }
  [[nodiscard]] Communicator& ranks() const { return slice().ranks(); }
};

/// Returns this rank's slice of a snapshot that all ranks have whole.
Snapshot divided_among(Snapshot whole, Communicator& ranks);
/// Returns the whole of a snapshot on every rank. It is for small systems.
Snapshot gathered(Snapshot snapshot);

/// Returns these rows of a snapshot that is all in this process, as a system that belongs to no run.
Snapshot rows_of(Snapshot whole, std::span<const std::size_t> rows);

/// Returns whether `holds` is true of a particle on any rank.
template <typename Predicate>
bool any_particle(const Snapshot& snapshot, const Predicate& holds) {
  return snapshot.ranks().any(std::ranges::any_of(snapshot.particles, holds));
}

std::size_t count_massive(const Snapshot& snapshot);
double total_mass(const Snapshot& snapshot);
double largest_mass(const Snapshot& snapshot);
/// Returns the particles with these input indices, which must be the same on all ranks.
Particles pick_particles(const Snapshot& snapshot, std::span<const std::size_t> indices);

}  // namespace polyglow
