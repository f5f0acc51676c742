// A run marker is a small hidden file that says which run wrote a log, or a series in a format that cannot
// hold a lineage.
#pragma once

#include <filesystem>

#include "compute/model/run/lineage.hpp"

namespace polyglow {

/// Returns an empty lineage if the output has no marker.
Lineage read_run_marker(const std::filesystem::path& output);
void write_run_marker(const std::filesystem::path& output, const Lineage& lineage);

}  // namespace polyglow
