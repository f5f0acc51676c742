// The tables that Polyglow writes. Numbers are the shortest that read back to the same double.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// Types, groups, softenings, forces, G and the units follow the usual columns, if there is something to
/// tell.
void write_csv(const std::filesystem::path& path, const Snapshot& snapshot, char separator = ',');
/// The same, in the form that the table of formats takes.
template <char Separator>
void write_table(const std::filesystem::path& path, const Snapshot& snapshot,
                 const WriteOptions& /*options*/) {
  write_csv(path, snapshot, Separator);
}

/// The snapshot has potentials and accelerations.
void write_forces_csv(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace polyglow
