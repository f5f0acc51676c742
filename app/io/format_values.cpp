#include "app/io/format_values.hpp"

#include "compute/model/input_error.hpp"

namespace polyglow {

void convert_for_table(Snapshot& snapshot, const std::filesystem::path& /*path*/) {
  convert_conventions(snapshot, gadget_conventions);
}

void convert_for_hdf5(Snapshot& snapshot, const std::filesystem::path& /*path*/) {
  require_known_cosmology(snapshot);
  convert_conventions(snapshot, gadget_conventions);
}

void convert_for_gadget(Snapshot& snapshot, const std::filesystem::path& path) {
  convert_for_hdf5(snapshot, path);
  if (snapshot.cosmology && snapshot.box_size == 0)
    throw InputError("pynbody takes a Gadget file with no box for one that is not cosmological; write HDF5");
  if (snapshot.units && !snapshot.units->is_near(gadget_units)) convert_units(snapshot, gadget_units);
}

void require_known_cosmology(const Snapshot& snapshot) {
  if (snapshot.cosmology && !snapshot.cosmology->is_known())
    throw InputError(
        "the input is cosmological but does not state Omega and h, without which other programs misread its "
        "values; put the parameter file of its run beside it");
}

}  // namespace polyglow
