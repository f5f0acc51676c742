// The tables that Polyglow writes. Numbers are the shortest that read back to the same double. Every
// function here is collective on the snapshot's ranks.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// Writes the usual columns, followed by types, groups, softenings, forces, G and the units where the
/// snapshot has them.
void write_csv(const std::filesystem::path& path, const Snapshot& snapshot, char separator = ',',
               const WriteOptions& options = {});
/// The same, in the form that the table of formats takes.
template <char Separator>
void write_table(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options) {
  write_csv(path, snapshot, Separator, options);
}

/// Writes only ids, accelerations and potentials, which the snapshot must have.
void write_forces_csv(const std::filesystem::path& path, const Snapshot& snapshot);

}  // namespace polyglow
