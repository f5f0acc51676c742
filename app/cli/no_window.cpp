// A build with no window compiles this in place of commands/window.cpp.
#include "app/cli/commands/command_table.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void window_command(const Options& /*options*/, Cluster& /*cluster*/) {
  throw InputError(
      "this build has no window; make a picture with 'polyglow run INPUT --frame picture.png', or see "
      "'polyglow --help'");
}

}  // namespace polyglow
