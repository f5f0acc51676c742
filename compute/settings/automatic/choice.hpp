// The one place where what the user leaves open is chosen: at the start, on resuming, from the panel and from
// the library. docs/physics.md gives the rules.
//
// With a divided snapshot, choosing is collective. All ranks must pass the same request and hardware, and
// they get what one process would, each with its slice of the chosen softenings.
#pragma once

#include <functional>

#include "compute/model/run/restart.hpp"
#include "compute/settings/automatic/solver_choice.hpp"

namespace polyglow {

class Survey;

/// What is asked of a run.
struct Request {
  Preferences wanted{};
  double gravitational_constant = 1;  ///< This is the input's, which is used unless `wanted` has one.
  /// If this is false, only forces are wanted, so no steps are chosen that could rule out a solver.
  bool moves = true;
};

/// Fills in all that the request leaves open, from the system's state. Throws InputError if what it asks for
/// does not go together. A caller that has the system's survey may pass it.
Parameters choose_parameters(const Request& request, const Snapshot& system, const Hardware& hardware,
                             const Survey* survey = nullptr);

/// Chooses for a run that has reached `system` under the `previous` parameters. The request must hold all
/// that is given, both old and new. If only the time step, the tolerance or the user's force changes, every
/// other choice is kept, so the run's state stays valid. `system` is then not called, since a run must fetch
/// its particles from the devices to answer it.
Parameters choose_again_lazily(Request request, const Parameters& previous,
                               const std::function<const Snapshot&()>& system, const Hardware& hardware);

/// Does the same for a system that is at hand.
inline Parameters choose_again(const Request& request, const Parameters& previous, const Snapshot& system,
                               const Hardware& hardware) {
  Parameters before = previous;
  // A run's output may be in other units than the run was.
  if (!is_checkpoint(system)) before.box = box_of(system, before.gravitational_constant);
  return choose_again_lazily(
      request, before, [&]() -> const Snapshot& { return system; }, hardware);
}

/// Chooses for a run that starts again from other particles. The previous values are kept if the new
/// softening and time step are within a factor of two of them, so that a loop over similar systems uses the
/// same steps.
Parameters choose_for_other_particles(const Parameters& previous, const Snapshot& system,
                                      const Hardware& hardware);

/// Returns a line for each value that was chosen, which says what it is and why.
std::vector<std::string> choice_lines(const Parameters& parameters);

}  // namespace polyglow
