// HDF5 files as people write them with h5py: datasets that are named for positions, velocities and masses.
#pragma once

#include "app/io/formats/loaded.hpp"
#include "app/io/hdf5/hdf5_input.hpp"

namespace polyglow {

/// Returns whether it is a halo catalogue or a file of merger trees, as GADGET, AREPO and their halo finders
/// write them.
bool is_halo_catalogue(const Hdf5Group& root);

/// `root` must be the root group of the file at `path`.
Loaded read_plain_hdf5(const Hdf5Group& root, const std::filesystem::path& path, const ReadOptions& options);

}  // namespace polyglow
