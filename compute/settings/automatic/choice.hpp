// The one place where what the user leaves open is chosen: at the start, on resuming, from the panel and from
// the library. docs/physics.md gives the rules.
#pragma once

#include "compute/settings/automatic/solver_choice.hpp"

namespace polyglow {

class Survey;

/// What is asked of a run.
struct Request {
  Preferences wanted{};
  double gravitational_constant = 1;
  bool moves = true;  ///< If not, only forces are wanted, and the steps rule out no solver.
};

/// Fills in all that the request leaves open, from the system's state. Throws InputError if what it asks for
/// does not go together. A caller that has the system's survey may pass it.
Parameters choose_parameters(const Request& request, const Snapshot& system, const Hardware& hardware,
                             const Survey* survey = nullptr);

/// For a run that has come to `system` with `previous`. The request holds all that is given, old and new. If
/// only the steps' values or the user's force change, every other choice stands, and so does the state.
Parameters choose_again(Request request, const Parameters& previous, const Snapshot& system,
                        const Hardware& hardware);

/// For a run that starts anew from other particles. The previous values stand if the choice comes to within a
/// factor of two of them, so that a loop over like systems has the same steps in each.
Parameters choose_for_other_particles(const Parameters& previous, const Snapshot& system,
                                      const Hardware& hardware);

/// A sentence for each value that was chosen: what it is, and why.
std::vector<std::string> choice_lines(const Parameters& parameters);

}  // namespace polyglow
