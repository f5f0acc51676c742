#pragma once

#include <array>
#include <memory>

#include "compute/model/lineage.hpp"
#include "compute/model/particles.hpp"
#include "compute/model/units/cosmology.hpp"
#include "compute/model/units/physical_units.hpp"
#include "compute/model/view/look.hpp"

namespace polyglow {

struct Restart;

/// How a system is shown at first. What is not set is automatic.
struct ViewSettings {
  std::optional<glm::dvec3> target{};
  std::optional<glm::dvec3> from{};  ///< The direction from the target to the camera.
  glm::dvec3 up{0, 0, 1};
  std::optional<double> distance{};
  double exposure = 0;  ///< In stops.
  bool colour_by_worker = false;
  std::array<glm::dvec3, group_count>
      colours{};                               ///< Of each group, in linear RGB; black leaves the usual ones.
  Colouring colouring = Colouring::component;  ///< Unless it is by worker.
  Look look{};
  std::vector<Keyframe> path{};  ///< At rising times.

  [[nodiscard]] Colouring chosen_colouring() const {
    return colour_by_worker ? Colouring::worker : colouring;
  }
  void colour_by(Colouring chosen) {
    colour_by_worker = chosen == Colouring::worker;
    if (!colour_by_worker) colouring = chosen;
  }
  /// Likewise, but the range of another quantity is dropped.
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

/// A system at one instant.
struct Snapshot {
  Particles particles;
  double time = 0;                    ///< Or, with a cosmology, the scale factor.
  double gravitational_constant = 1;  ///< Like the units, it is for physical values, and not comoving ones.
  std::optional<double> softening{};  ///< Softenings are Plummer-equivalent.
  std::vector<double> softenings{};   ///< None, or one a particle, with 0 where it is not known.
  std::vector<double> potentials{};   ///< None, or one a particle.
  std::vector<glm::dvec3> accelerations{};
  bool unsigned_ids = false;  ///< Negative ids stand for those from 2^63 up.
  std::optional<PhysicalUnits> units{};
  double box_size = 0;
  std::optional<Cosmology> cosmology{};
  ViewSettings view_settings{};
  std::shared_ptr<const Restart> restart{};           ///< Of a checkpoint, or of a run's other HDF5 output.
  SofteningKernel kernel = SofteningKernel::plummer;  ///< That its softenings are meant for.
  std::uint32_t sampled_groups = 0;  ///< A bit for each group that a scene drew from a smooth model.
  Lineage lineage{};                 ///< Of a run, or of a file that a run wrote.
};

}  // namespace polyglow
