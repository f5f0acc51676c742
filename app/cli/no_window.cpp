// In place of window.cpp, in a build with no window.
#include "app/cli/commands.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void window_command(const Options& /*options*/, Cluster& /*cluster*/) {
  throw InputError(
      "this build has no window; make a picture with 'polyglow run INPUT --frame picture.png', or see "
      "'polyglow --help'");
}

}  // namespace polyglow
