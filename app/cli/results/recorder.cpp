#include "app/cli/results/recorder.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/cli/output/console.hpp"
#include "app/cli/output/notes.hpp"
#include "app/cli/results/output_files.hpp"
#include "app/engine/failure.hpp"
#include "app/io/files/output_file.hpp"
#include "compute/model/is_ready.hpp"

namespace polyglow {

std::uint64_t Recorder::steps_to_next(std::uint64_t step) const {
  const auto left = [&](const std::string& path, std::uint64_t every) {
    return path.empty() ? UINT64_MAX : every - step % every;
  };
  return std::min(left(options_.series, series_steps()),
                  left(options_.diagnostics, options_.diagnostics_steps));
}

bool Recorder::record(Simulation& simulation, const std::stop_token& stop) {
  const std::uint64_t step = simulation.step();
  const auto is_due = [&](const std::string& path, std::uint64_t every, std::optional<std::uint64_t> last) {
    return !path.empty() && ((!last && !midway_) || (step % every == 0 && step != last));
  };
  const bool first = !series_step_ && !midway_;
  const bool on_time = series_times_.includes(simulation.time()) && step != series_step_;
  Due due{.series = series_times_.empty() ? is_due(options_.series, series_steps(), series_step_)
                                          : on_time || (first && series_has_ends()),
          .diagnostics = is_due(options_.diagnostics, options_.diagnostics_steps, diagnostics_step_)};
  Cluster& cluster = simulation.cluster();
  // A slow disk delays the next checkpoint, and not the run.
  const bool idle = !writing_.valid() || is_ready(writing_);
  const bool waits = due.series || (due.diagnostics && simulation.count() <= centre_sample_size);
  if (!options_.checkpoint.empty()) {
    due.checkpoint = cluster.any(cluster.is_root() && (idle || waits) &&
                                 since_checkpoint_.seconds() >= options_.checkpoint_seconds);
  }
  start(simulation, due, stop);
  return (options_.series.empty() && options_.diagnostics.empty()) || !cluster.any(failed_);
}

void Recorder::finish(Simulation& simulation) {
  wait();
  finishing_ = true;
  start(simulation, {.checkpoint = !options_.checkpoint.empty()}, {});
  const bool healthy = !simulation.cluster().any(failed_);
  start(simulation,
        {.series = healthy && !options_.series.empty() && series_step_ != simulation.step() &&
                   (series_has_ends() || series_times_.includes(simulation.time())),
         .diagnostics = healthy && !options_.diagnostics.empty() && diagnostics_step_ != simulation.step(),
         .output = !options_.output.empty(),
         .rescue = (!healthy || !options_.output.empty()) && options_.checkpoint.empty() &&
                   simulation.steps_taken() > 0},
        {});
  wait();
  diagnostics_.reset();
  if (failure_ && simulation.cluster().is_root()) std::rethrow_exception(failure_);
}

void Recorder::start(Simulation& simulation, Due due, const std::stop_token& stop) {
  if (!due.any()) return;
  std::optional<Totals> totals;
  if (due.diagnostics || ((due.series || due.output) && (options_.potentials || options_.accelerations))) {
    totals = simulation.measure(stop);
    if (!totals) return;
  }
  NamedValues analysed;
  if (due.diagnostics && options_.analyse) {
    const std::optional<Analysis> analysis = simulation.analyse({.bins = 0}, stop);
    if (!analysis) return;
    analysed = diagnostics_columns(*analysis);
  }
  if (due.checkpoint) since_checkpoint_ = {};
  if (due.series) series_step_ = simulation.step();
  const bool first_row = due.diagnostics && !std::exchange(diagnostics_step_, simulation.step());
  // The host measures a small system sooner than the devices would answer.
  if (due.diagnostics && (simulation.count() > centre_sample_size || options_.analyse)) {
    // The writing thread may be claiming the files.
    if (first_row) wait();
    const Structure structure = simulation.structure();
    attempt({}, [&] {
      claim(simulation.cluster());
      if (simulation.cluster().is_root()) add_row(simulation.run_state().clock, *totals, structure, analysed);
    });
    due.diagnostics = false;
    if (!due.any()) return;
  }
  // Only one copy of the state exists at a time, which bounds the memory.
  wait();
  std::optional<Capture> capture = simulation.capture();
  if (!capture) return;
  capture->use(simulation.cluster().background());
  writing_ = std::async(std::launch::async, [this, due, totals, own = std::move(*capture)]() mutable {
    write(Capture(std::move(own)), due, totals);
  });
}

void Recorder::write(const Capture& capture, Due due, const std::optional<Totals>& totals) {
  if (due.checkpoint && finishing_) {
    attempt(options_.checkpoint, [&] { checkpoints_.write(capture); });
  } else if (due.checkpoint) {
    try {
      checkpoints_.write(capture);
    } catch (const std::exception&) {
      if (capture.ranks().is_root())
        print_status("warning: {}. The run goes on, and tries again\n", current_failure());
    }
  }
  if (due.series || due.diagnostics || due.output)
    attempt({}, [&] { write_snapshots(capture, due, totals); });
  if (!due.rescue || !capture.ranks().any(file_failed_)) return;
  const std::string saved = rescue(capture);
  if (!failure_) return;
  try {
    std::rethrow_exception(failure_);
  } catch (const std::exception&) {
    failure_ = std::make_exception_ptr(std::runtime_error(fmt::format("{}. {}", current_failure(), saved)));
  }
}

void Recorder::write_snapshots(const Capture& capture, Due due, const std::optional<Totals>& totals) {
  const Clock& clock = capture.clock();
  Communicator& ranks = capture.ranks();
  const Snapshot snapshot = capture.snapshot(options_.potentials && totals, options_.accelerations && totals);
  const auto save = [&](SnapshotOutput output, bool with_notes) {
    if (output.has_choice_of_reals()) output.set_doubles(capture.needs_doubles(snapshot));
    output.write(snapshot);
    if (!with_notes) return;
    const auto losses = output.losses(snapshot);
    const std::string widths = output.unusual_widths(snapshot);
    if (!ranks.is_root()) return;
    print_losses(output.files().front().string(), losses.of_particles);
    print_file_note(output.files().front().string(), widths);
  };
  if (due.output) attempt(options_.output, [&] { save({options_.output, options_.writing}, true); });
  if (!due.series && !due.diagnostics) return;
  claim(ranks);
  if (due.series && !ranks.any(earlier_.keeps_snapshot(clock.step)))
    save(series_output(options_, clock.step), !std::exchange(reported_series_, true));
  if (!due.diagnostics) return;
  const Structure structure = structure_of(snapshot);
  if (ranks.is_root()) add_row(clock, *totals, structure);
}

void Recorder::claim(Communicator& ranks) {
  if (!claimed_.exchange(true)) ranks.together([&] { earlier_.claim(); });
}

void Recorder::add_row(const Clock& clock, const Totals& totals, const Structure& structure,
                       const NamedValues& more) {
  attempt(options_.diagnostics, [&] {
    if (!diagnostics_)
      diagnostics_.emplace(options_.diagnostics, earlier_.take_rows(), clock.step, diagnostics_heading(more));
    diagnostics_->add(clock.step, clock.time, totals, structure, more);
  });
}

/// Runs the action, and keeps the first failure for finish(). `path` is what the action writes, if that may
/// be a stream.
void Recorder::attempt(const std::string& path, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception&) {
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
    file_failed_ = file_failed_ || !is_stream(path);
    failed_ = true;
  }
}

void Recorder::wait() {
  if (writing_.valid()) writing_.get();
}

}  // namespace polyglow
