// The parts of the results screen that show figures.
#pragma once

#include "app/bench/results/comparison.hpp"
#include "app/bench/results/summary.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// Draws the devices' names and the score.
void draw_score(const Interface& ui, const BenchSummary& summary);
/// Draws the score's parts, the references, the scaling and the machine, in as many columns as fit.
void draw_score_details(const Interface& ui, const BenchSummary& summary);
/// Draws a table with a row for each case and a column for each lineup.
void draw_side_by_side(const Interface& ui, const StoredResults& results);
void draw_comparison_page(const Interface& ui, const Comparison& comparison);

}  // namespace polyglow
