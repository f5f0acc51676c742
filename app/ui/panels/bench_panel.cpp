#include "app/ui/panels/bench_panel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/io/files/output_file.hpp"
#include "platform/subprocess.hpp"
#include "platform/system.hpp"

namespace polyglow {

void BenchPanel::draw(const PanelContext& context) {
  if (running_) {
    if (context.ui.button("stop benchmark", "Stop benchmark", "The cases so far are kept"))
      follower_.request_stop();
  } else {
    ImGui::BeginDisabled(context.status.deploying);
    const bool quick = context.ui.button("quick benchmark", "Quick benchmark",
                                         "The small cases, on each device in use and on all together");
    ImGui::SameLine();
    const bool full =
        context.ui.button("full benchmark", "Full benchmark", "Every case. It takes some minutes");
    ImGui::EndDisabled();
    if (quick || full) start(context, quick);
  }
  const std::scoped_lock lock(mutex_);
  if (!news_.empty()) failed_ ? warning_text(news_) : faint_text(news_);
}

std::string BenchPanel::poll(LiveRun& run) {
  if (!running_ && std::exchange(resumes_, false)) run.set_paused(false);
  // A run that went on would take part of the devices.
  if (running_ && !run.status().paused) run.set_paused(true);
  const std::scoped_lock lock(mutex_);
  return news_;
}

void BenchPanel::start(const PanelContext& context, bool quick) {
  resumes_ = !context.status.paused;
  context.run.set_paused(true);
  const std::filesystem::path output = folder_ / ("polyglow-bench-" + time_stamp());
  std::vector<std::string> command{own_program(), "bench",
                                   fmt::format("--devices={}", fmt::join(context.status.plan.devices, ",")),
                                   "--output=" + output.string()};
  if (quick) command.emplace_back("--quick");
  follower_ = {};
  running_ = true;
  tell("Starting the benchmark…");
  follower_ = std::jthread([this, command](const std::stop_token& stop) {
    try {
      follow(command, stop);
    } catch (const std::exception& error) {
      tell(error.what(), true);
    }
    running_ = false;
    on_change_();
  });
}

void BenchPanel::follow(const std::vector<std::string>& command, const std::stop_token& stop) {
  Subprocess bench(command);
  std::string told;
  while (!stop.stop_requested()) {
    const auto ending = bench.wait(0.1);
    const std::string line = last_line(bench.err());
    if (ending && ending->signal != 0)
      return tell(fmt::format("The benchmark crashed, with signal {}, after: {}", ending->signal, line),
                  true);
    if (ending) return tell(line, ending->status != 0);
    if (std::exchange(told, line) != line) tell(line);
  }
  bench.interrupt();
  bench.wait(1);
  tell("The benchmark was stopped.");
}

void BenchPanel::tell(std::string news, bool failed) {
  {
    const std::scoped_lock lock(mutex_);
    news_ = std::move(news);
    failed_ = failed;
  }
  on_change_();
}

}  // namespace polyglow
