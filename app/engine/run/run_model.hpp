// What a run is made from, and the state in which it starts.
#pragma once

#include "app/engine/workers/deployment.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {

/// All of a run but its particles and its clock. Stepping changes only the length and tolerance of the steps,
/// and whether there are residues.
struct RunModel {
  /// The run's input, or the checkpoint from which it went on after a change of physics.
  std::shared_ptr<const Snapshot> input;
  Units units;
  std::shared_ptr<const Palette> palette;
  Physics physics;
  std::size_t massive_count = 0;
  double box_mass = 0;  ///< That of a periodic box, in the devices' units.
};

/// Makes the input fit to run under these parameters. If its restart was made under other forces, or has no
/// state, it keeps only the clock and the first view.
std::shared_ptr<const Snapshot> adapt_input(Snapshot input, const Parameters& parameters);

/// Collective. Throws InputError unless this system can run under these parameters on these workers.
void check_run(const Snapshot& input, const Parameters& parameters, const Deployment& workers);

/// The input must have been adapted. Colours are chosen only for a run that is `drawn`.
RunModel make_model(std::shared_ptr<const Snapshot> input, const Parameters& parameters, bool drawn);
std::shared_ptr<const Palette> palette_for(const RunModel& model, bool drawn);

/// Returns this rank's rows. The root has all rows of an input that is not divided.
HostState first_state(const RunModel& model, Communicator& ranks);
RunState first_run_state(const RunModel& model);

/// Returns the state of a run that goes on with another length of step: its clock starts a new epoch, and its
/// precision and its errors are checked at once.
RunState with_new_time_step(RunState run_state);

/// Returns whether the run's state has residues, if the distances between its particles cannot change that.
std::optional<bool> fixed_precision(const Physics& physics);

}  // namespace polyglow
