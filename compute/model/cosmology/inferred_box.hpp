#pragma once

#include <string>
#include <vector>

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Collective. Initial conditions often leave the box and the cosmology to a parameter file. If a
/// cosmological snapshot states no box and fills a cube, this gives it that one. If it states no density but
/// has units, this gives it that of its particles, in a flat universe. Returns a note on each thing that it
/// has assumed.
std::vector<std::string> infer_box(Snapshot& snapshot);

}  // namespace polyglow
