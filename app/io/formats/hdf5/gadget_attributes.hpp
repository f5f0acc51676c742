// What the attributes of a Gadget-style HDF5 file say of its values. The codes keep the same facts in
// different places, under different names.
#pragma once

#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/units/parameter_file.hpp"
#include "app/io/hdf5/hdf5_input.hpp"

namespace polyglow {

inline constexpr std::initializer_list<const char*> position_datasets{"Coordinates", "IntCoordinates"};
inline constexpr std::initializer_list<const char*> velocity_datasets{"Velocities", "Velocity"};
inline constexpr std::initializer_list<const char*> mass_datasets{"Masses", "Mass", "DynamicalMasses"};

std::optional<Hdf5Group> type_group(const Hdf5Group& root, std::size_t type);

class GadgetAttributes {
 public:
  /// From one part, which has particles. It keeps nothing of the file open. GADGET-2 leaves its parameters to
  /// `used_values`.
  GadgetAttributes(const Hdf5Group& root, const PartHeader& header, std::optional<ParameterFile> used_values);

  /// The length of one step of GADGET-4's integer coordinates, and 1 for any others.
  [[nodiscard]] double position_step(const Hdf5Dataset& positions) const;
  /// Plummer-equivalent, or 0 if the parameters have none.
  [[nodiscard]] double type_softening(std::size_t type) const;
  /// How many Plummer-equivalent lengths the values of this dataset are.
  [[nodiscard]] double softening_extent(const Hdf5Dataset& softenings) const;

  /// For when the particles have been read.
  void apply(Loaded& loaded) const;

 private:
  std::optional<ParameterFile> used_values_;
  Description description_;
  std::vector<double> type_softenings_;
  std::optional<double> common_softening_;
  SofteningKernel kernel_ = SofteningKernel::spline;
  bool is_arepo_ = false;
};

}  // namespace polyglow
