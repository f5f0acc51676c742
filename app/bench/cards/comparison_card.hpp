#pragma once

#include "app/bench/results/comparison.hpp"
#include "app/io/media/png.hpp"

namespace polyglow {

/// Draws comparison.png: the two machines, and a bar for each case's ratio.
Image draw_comparison(const Comparison& comparison);

}  // namespace polyglow
