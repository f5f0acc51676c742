#include "app/cli/startup/resuming.hpp"

#include "app/cli/results/output_files.hpp"
#include "app/io/checkpoint/run_record.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

RunStart open_safely(const Options& options, Cluster& cluster) {
  OpenedInput input(options);
  if (cluster.is_root()) check_inputs_are_safe(options, input);
  const std::uint64_t step = step_of(input.snapshot());
  return {std::move(input), step};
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
  return input_digest(std::move(start.input).take().snapshot.particles, physics) ==
         checkpoint.lineage.front().input;
}

}  // namespace

RunStart open_run_start(const Options& options, Cluster& cluster) {
  if (!options.resume) return open_safely(options, cluster);
  std::vector<std::uint64_t> first_step;
  if (const auto point = cluster.is_root() ? read_run_point(options.checkpoint) : std::nullopt;
      point && point->checkpoint) {
    // The window's own scene is sized to the devices, and a job may have removed its input.
    if (!built_in_scene(options.input) && !find_snapshot(options.input)) {
      first_step = {point->lineage.empty() ? 0 : point->lineage.front().first_step};
    } else {
      RunStart start = open_safely(options, cluster);
      const std::uint64_t step = start.first_step;
      if (follows_from(*point, std::move(start))) first_step = {step};
    }
  }
  first_step = cluster.gather(first_step);
  // A checkpoint that is passed over is refused later, unless it may be overwritten.
  if (first_step.empty()) return open_safely(options, cluster);
  Options resumed = options;
  resumed.input = options.checkpoint;
  resumed.more_inputs.clear();
  resumed.count.reset();
  resumed.seed.reset();
  resumed.reading.columns.clear();
  return {open_safely(resumed, cluster).input, first_step.front()};
}

}  // namespace polyglow
