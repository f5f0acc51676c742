#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// Collective. Puts particles that were sorted by type back in input order, with their softenings. `indices`
/// has the input index of each of this rank's particles, or is empty on all ranks if they are in order.
/// Returns false, and changes nothing, if the indices are no permutation, as in a file that was cut down or
/// added to.
bool restore_input_order(Loaded& loaded, std::vector<std::uint64_t> indices);

}  // namespace polyglow
