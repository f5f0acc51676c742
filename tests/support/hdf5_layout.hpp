// Makes files that are laid out as other codes write them, with libhdf5 itself.
#pragma once

#include <hdf5.h>
#include <map>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/hdf5/hdf5_output.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {

using NamedLists = std::map<std::string, std::vector<double>>;

/// Describes a file. By default it has two halo particles, with their mass in the mass table.
struct Layout {
  NamedLists attributes{{"Header/NumPart_ThisFile", {0, 2}}, {"Header/MassTable", {0, 3}}};
  NamedLists datasets{{"PartType1/Coordinates", {1, 2, 3, 4, 5, 6}},
                      {"PartType1/Velocities", {6, 5, 4, 3, 2, 1}}};
  hsize_t unwritten_rows = 0;
  /// If set, the datasets are virtual, and their values are in this file.
  std::string stored_in{};

  [[nodiscard]] Layout with(NamedLists more_attributes, NamedLists more_datasets = {}) const {
    more_attributes.insert(attributes.begin(), attributes.end());
    more_datasets.insert(datasets.begin(), datasets.end());
    return {more_attributes, more_datasets};
  }

  void write(const std::string& path) const {
    const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE), path);
    H5Pset_userblock(creation.id(), 1024);
    const Hdf5Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id(), H5P_DEFAULT), path);
    const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE), path);
    H5Pset_create_intermediate_group(links.id(), 1);
    std::map<std::string, Hdf5OutputGroup> groups;
    for (const auto& [name, values] : attributes) {
      const std::string group = name.substr(0, name.rfind('/'));
      if (!groups.contains(group))
        groups.emplace(
            group,
            Hdf5Handle(H5Gcreate2(file.id(), group.c_str(), links.id(), H5P_DEFAULT, H5P_DEFAULT), group));
      groups.at(group).set(name.substr(group.size() + 1), values);
    }
    for (const auto& [name, values] : datasets) {
      const int rank = name.ends_with("Coordinates") || name.find("Velocit") != std::string::npos ? 2 : 1;
      const std::array<hsize_t, 2> extent{values.size() / (rank == 2 ? 3 : 1) + unwritten_rows, 3};
      const Hdf5Handle space(H5Screate_simple(rank, extent.data(), nullptr), name);
      const Hdf5Handle storage(H5Pcreate(H5P_DATASET_CREATE), name);
      if (stored_in.empty()) {
        H5Pset_chunk(storage.id(), rank, std::array<hsize_t, 2>{1, 2}.data());
        H5Pset_deflate(storage.id(), 1);
      } else {
        H5Pset_virtual(storage.id(), space.id(), stored_in.c_str(), name.c_str(), space.id());
      }
      const Hdf5Handle set(H5Dcreate2(file.id(), name.c_str(), H5T_IEEE_F32BE, space.id(), links.id(),
                                      storage.id(), H5P_DEFAULT),
                           name);
      if (unwritten_rows == 0 && stored_in.empty())
        H5Dwrite(set.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    }
  }

  [[nodiscard]] Snapshot read() const {
    const Scratch scratch;
    write(scratch / "snapshot");
    return read_snapshot(scratch / "snapshot").snapshot;
  }
};

}  // namespace polyglow
