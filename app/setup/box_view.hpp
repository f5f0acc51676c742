#pragma once

#include "app/setup/options.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Collective. Gives a periodic box the view that shows its structure, wherever its scene and the options
/// leave that open: the projected density of a slab, face on, with a colour range that suits it from the
/// start to the end.
void choose_box_view(const LookOptions& wanted, Snapshot& input);

}  // namespace polyglow
