#pragma once

#include "app/bench/results/summary.hpp"
#include "app/io/media/png.hpp"

namespace polyglow {

/// Draws summary.png. It is 1600 by 900 pixels, and grows downwards if there are many devices.
Image draw_summary_card(const BenchSummary& summary);

}  // namespace polyglow
