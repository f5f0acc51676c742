// Interprets the attributes of a Gadget-style HDF5 file: units, cosmology and softenings. The codes keep
// these in different places, under different names.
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
  /// Reads them from one part, which must have particles, and keeps no reference to the file. GADGET-2 stores
  /// no parameters in its snapshots, so they come from `used_values`.
  GadgetAttributes(const Hdf5Group& root, const PartHeader& header, std::optional<ParameterFile> used_values);

  /// Returns the length of one step of GADGET-4's integer coordinates, and 1 for any other coordinates.
  [[nodiscard]] double position_step(const Hdf5Dataset& positions) const;
  /// Returns a type's Plummer-equivalent softening, or 0 if the parameters have none.
  [[nodiscard]] double type_softening(std::size_t type) const;
  /// Returns the number by which this dataset's values must be divided to give Plummer-equivalent lengths.
  [[nodiscard]] double softening_extent(const Hdf5Dataset& softenings) const;

  /// Lists the file of used values, if any parameters come from there.
  void note_source(Loaded& loaded) const;
  /// Collective. Sets the snapshot's units, cosmology and kernel. Call it once the particles have been read.
  void apply(Loaded& loaded) const;

 private:
  std::optional<ParameterFile> used_values_;
  Description description_;
  std::vector<double> type_softenings_;
  std::optional<double> softening_redshift_;  ///< That of the dark matter serves all types.
  std::optional<double> common_softening_;
  SofteningKernel kernel_ = SofteningKernel::spline;
  bool is_arepo_ = false;
};

}  // namespace polyglow
