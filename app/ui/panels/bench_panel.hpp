#pragma once

#include "app/ui/run/benchmark_runner.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws the buttons that start and stop a benchmark, and its progress.
void draw_bench_panel(const ViewContext& context, BenchmarkRunner& benchmark);

}  // namespace polyglow
