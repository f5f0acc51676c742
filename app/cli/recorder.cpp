#include "app/cli/recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/cli/outputs.hpp"
#include "app/engine/failure.hpp"
#include "app/io/gadget_hdf5.hpp"
#include "app/io/output_file.hpp"
#include "app/io/snapshot_file.hpp"
#include "platform/console.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

void save_checkpoint(const std::string& path, const Capture& capture) {
  const Snapshot checkpoint = capture.checkpoint();
  if (const auto fault = first_fault(checkpoint)) {
    throw std::runtime_error(
        fmt::format("at step {}, {}, so '{}' is left as it was; use a smaller --dt or a larger --softening",
                    capture.clock().step, *fault, path));
  }
  write_gadget_hdf5(path, checkpoint, {});
}

}  // namespace

std::uint64_t Recorder::steps_to_next(std::uint64_t step) const {
  const auto left = [&](const std::string& path, std::uint64_t every) {
    return path.empty() ? UINT64_MAX : every - step % every;
  };
  return std::min(left(options_.series, options_.series_steps),
                  left(options_.diagnostics, options_.diagnostics_steps));
}

bool Recorder::record(Simulation& simulation, const std::stop_token& stop) {
  const std::uint64_t step = simulation.step();
  const auto is_due = [&](const std::string& path, std::uint64_t every, std::optional<std::uint64_t> last) {
    return !path.empty() && (!last || (step % every == 0 && step != *last));
  };
  Due due{.series = is_due(options_.series, options_.series_steps, series_step_),
          .diagnostics = is_due(options_.diagnostics, options_.diagnostics_steps, diagnostics_step_)};
  Cluster& cluster = simulation.cluster();
  // A slow disk delays the next checkpoint, and not the run.
  const bool idle =
      !writing_.valid() || writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  if (!options_.checkpoint.empty()) {
    due.checkpoint = cluster.any(cluster.leads() && (idle || due.series || due.diagnostics) &&
                                 since_checkpoint_.seconds() >= options_.checkpoint_seconds);
  }
  start(simulation, due, stop);
  return (options_.series.empty() && options_.diagnostics.empty()) || !cluster.any(failed_);
}

void Recorder::finish(Simulation& simulation) {
  wait();
  finishing_ = true;
  start(simulation, {.checkpoint = !options_.checkpoint.empty()}, {});
  const bool sound = !simulation.cluster().any(failed_);
  start(simulation,
        {.series = sound && !options_.series.empty() && series_step_ != simulation.step(),
         .diagnostics = sound && !options_.diagnostics.empty() && diagnostics_step_ != simulation.step(),
         .output = !options_.output.empty()},
        {});
  wait();
  if (failure_) std::rethrow_exception(failure_);
}

void Recorder::start(Simulation& simulation, Due due, const std::stop_token& stop) {
  if (!due.checkpoint && !due.series && !due.diagnostics && !due.output) return;
  std::optional<Totals> totals;
  if (due.diagnostics || ((due.series || due.output) && (options_.potentials || options_.accelerations))) {
    totals = simulation.measure(stop);
    if (!totals) return;
  }
  if (due.checkpoint) since_checkpoint_ = {};
  if (due.series) series_step_ = simulation.step();
  if (due.diagnostics) diagnostics_step_ = simulation.step();
  // One copy at a time bounds the memory.
  wait();
  options_.writing.doubles = simulation.parameters().precision == Precision::fp64 || simulation.extended();
  if (auto capture = simulation.capture())
    writing_ = std::async(std::launch::async, [this, due, totals, own = std::move(*capture)]() mutable {
      write(Capture(std::move(own)), due, totals);
    });
}

void Recorder::write(const Capture& capture, Due due, const std::optional<Totals>& totals) {
  if (due.checkpoint && finishing_) {
    attempt([&] { checkpoint(capture); });
  } else if (due.checkpoint) {
    try {
      checkpoint(capture);
    } catch (const std::exception&) {
      print_message("warning: {}. The run goes on, and the last checkpoint stands\n", current_failure());
    }
  }
  if (!due.series && !due.diagnostics && !due.output) return;
  attempt([&] {
    const Clock& clock = capture.clock();
    const Snapshot snapshot =
        capture.snapshot(options_.potentials && totals, options_.accelerations && totals);
    const auto save = [&](const SnapshotOutput& output, bool tell) {
      output.write(snapshot);
      if (tell) print_losses(output.files().front().string(), output.losses(snapshot).of_particles);
    };
    if (due.output) attempt([&] { save({options_.output, options_.writing}, true); });
    if (due.series) save(series_output(options_, clock.step), !std::exchange(told_of_series_, true));
    if (!due.diagnostics) return;
    if (!diagnostics_) diagnostics_.emplace(options_.diagnostics, clock.step);
    diagnostics_->add(clock.step, clock.time, *totals, snapshot.particles);
  });
}

void Recorder::checkpoint(const Capture& capture) {
  const std::scoped_lock lock(checkpointing_);
  if (!rescued_) save_checkpoint(options_.checkpoint, capture);
}

std::string Recorder::rescue(const Capture& capture) {
  const std::scoped_lock lock(checkpointing_);
  rescued_ = true;
  const std::string name = fmt::format("polyglow-rescue-{}-{}.hdf5", time_stamp(), process_id());
  std::error_code absent;
  std::string failure;
  for (const std::string& path :
       {options_.checkpoint, name, (std::filesystem::temp_directory_path(absent) / name).string()}) {
    try {
      if (path.empty()) continue;
      save_checkpoint(path, capture);
      return fmt::format("The state at step {} is saved in '{}': give that as INPUT to go on",
                         capture.clock().step, path);
    } catch (const std::exception&) {
      failure = current_failure();
    }
  }
  return "No checkpoint could be written: " + failure;
}

void Recorder::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception&) {
    if (!failure_) failure_ = std::current_exception();
    failed_ = true;
  }
}

void Recorder::wait() {
  if (writing_.valid()) writing_.get();
}

}  // namespace polyglow
