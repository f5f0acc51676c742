#include "app/cli/startup/resuming.hpp"

#include "app/cli/results/output_files.hpp"
#include "app/io/checkpoint/run_record.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/cosmology/box.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

RunStart open_safely(const Options& options, Cluster& cluster) {
  OpenedInput input(options, cluster);
  if (cluster.is_root()) check_inputs_are_safe(options, input);
  const std::uint64_t step = step_of(input.snapshot());
  return {std::move(input), step};
}

/// Tells all ranks where the root's file stands, if it is a checkpoint.
std::optional<RunPoint> read_roots_checkpoint(const std::string& path, Cluster& cluster) {
  RunPoint point = (cluster.is_root() ? read_run_point(path) : std::nullopt).value_or(RunPoint());
  if (!cluster.any(point.checkpoint)) return std::nullopt;
  point.step = cluster.roots(point.step);
  point.lineage = cluster.gather(point.lineage);
  return point;
}

/// Whether the checkpoint is a later point of a run from that input. To find out, it may generate a scene's
/// particles.
bool follows_from(const RunPoint& checkpoint, RunStart start) {
  if (checkpoint.step < start.first_step) return false;
  // An old checkpoint does not say which run wrote it, so the user is trusted.
  if (checkpoint.lineage.empty()) return true;
  if (const Lineage& lineage = start.input.snapshot().lineage; !lineage.empty())
    return last_common_step(lineage, checkpoint.lineage) >= start.first_step;
  const std::string physics = start.input.physics_fingerprint();
  start.input.infer_box();
  Snapshot input = std::move(start.input).take().snapshot;
  if (input.cosmology && input.box_size > 0) make_periodic(input);
  return input_digest(input, physics) == checkpoint.lineage.front().input;
}

}  // namespace

RunStart open_run_start(const Options& options, Cluster& cluster) {
  if (!options.resume) return open_safely(options, cluster);
  std::optional<std::uint64_t> first_step;
  RunTimes times;
  if (const auto point = read_roots_checkpoint(options.checkpoint, cluster)) {
    // The window's own scene is sized to the devices, and a job may have removed its input.
    if (cluster.any(cluster.is_root() && !built_in_scene(options.input) && !find_snapshot(options.input))) {
      first_step = point->lineage.empty() ? 0 : point->lineage.front().first_step;
    } else {
      RunStart start = open_safely(options, cluster);
      const std::uint64_t step = start.first_step;
      times = start.input.times();
      if (follows_from(*point, std::move(start))) first_step = step;
    }
  }
  // A checkpoint that is passed over is refused later, unless it may be overwritten.
  if (!first_step) return open_safely(options, cluster);
  Options resumed = options;
  resumed.input = options.checkpoint;
  resumed.more_inputs.clear();
  resumed.count.reset();
  resumed.seed.reset();
  resumed.box = {};
  resumed.reading.columns.clear();
  OpenedInput checkpoint = open_safely(resumed, cluster).input;
  checkpoint.set_times(std::move(times));
  return {std::move(checkpoint), *first_step};
}

}  // namespace polyglow
