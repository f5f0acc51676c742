// HDF5 files as people write them with h5py: datasets that are named for positions, velocities and masses.
#pragma once

#include "app/io/formats/loaded.hpp"
#include "app/io/hdf5/hdf5_input.hpp"

namespace polyglow {

/// As GADGET, AREPO and their halo finders write it, or one of their files of merger trees.
bool is_halo_catalogue(const Hdf5Group& root);

/// `root` is that of the file at `path`.
Loaded read_plain_hdf5(const Hdf5Group& root, const std::filesystem::path& path, const ReadOptions& options);

}  // namespace polyglow
