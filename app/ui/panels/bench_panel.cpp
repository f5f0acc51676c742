#include "app/ui/panels/bench_panel.hpp"

#include "app/ui/widgets/text.hpp"

namespace polyglow {

void draw_bench_panel(const ViewContext& context, BenchmarkRunner& benchmark) {
  if (benchmark.running()) {
    if (context.ui.button("stop benchmark", "Stop benchmark", "The cases so far are kept")) benchmark.stop();
  } else {
    ImGui::BeginDisabled(context.status.deploying);
    const bool quick = context.ui.button("quick benchmark", "Quick benchmark",
                                         "The small cases, on each device in use and on all together");
    ImGui::SameLine();
    const bool full =
        context.ui.button("full benchmark", "Full benchmark", "Every case. It takes some minutes");
    ImGui::EndDisabled();
    if (quick || full) benchmark.start(context.run, context.status, quick);
  }
  const auto [progress, failed] = benchmark.progress();
  if (!progress.empty()) failed ? warning_text(progress) : faint_text(progress);
}

}  // namespace polyglow
