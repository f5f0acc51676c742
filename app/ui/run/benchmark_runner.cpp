#include "app/ui/run/benchmark_runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "app/io/files/output_file.hpp"
#include "app/ui/window/window.hpp"
#include "platform/subprocess.hpp"
#include "platform/system.hpp"

namespace polyglow {

void BenchmarkRunner::start(LiveRun& run, const LiveStatus& status, bool quick) {
  resumes_ = !status.paused;
  run.set_paused(true);
  const std::filesystem::path output = folder_ / ("polyglow-bench-" + time_stamp());
  std::vector<std::string> command{own_program(), "bench",
                                   fmt::format("--devices={}", fmt::join(status.plan.devices, ",")),
                                   "--output=" + output.string()};
  if (quick) command.emplace_back("--quick");
  watcher_ = {};
  running_ = true;
  set_progress("Starting the benchmark…");
  watcher_ = std::jthread([this, command](const std::stop_token& stopping) {
    try {
      run_process(command, stopping);
    } catch (const std::exception& error) {
      set_progress(error.what(), true);
    }
    running_ = false;
    Window::wake();
  });
}

void BenchmarkRunner::poll(LiveRun& run) {
  if (!running_ && std::exchange(resumes_, false)) run.set_paused(false);
  // A run that went on would take part of the devices' time.
  if (running_ && !run.status().paused) run.set_paused(true);
}

BenchmarkRunner::Progress BenchmarkRunner::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

void BenchmarkRunner::run_process(const std::vector<std::string>& command, const std::stop_token& stopping) {
  Subprocess bench(command);
  std::string shown;
  while (!stopping.stop_requested()) {
    const auto ending = bench.wait(0.1);
    const std::string line = last_line(bench.err());
    if (ending && ending->signal != 0)
      return set_progress(
          fmt::format("The benchmark crashed, with signal {}, after: {}", ending->signal, line), true);
    if (ending) return set_progress(line, ending->status != 0);
    if (std::exchange(shown, line) != line) set_progress(line);
  }
  bench.interrupt();
  bench.wait(1);
  set_progress("The benchmark was stopped.");
}

void BenchmarkRunner::set_progress(std::string text, bool failed) {
  {
    const std::scoped_lock lock(mutex_);
    progress_ = {std::move(text), failed};
  }
  Window::wake();
}

}  // namespace polyglow
