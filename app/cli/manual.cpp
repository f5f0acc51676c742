#include "app/cli/manual.hpp"

#include <fmt/ranges.h>

#include "app/cli/option_table.hpp"
#include "app/setup/input.hpp"

namespace polyglow {
namespace {

constexpr std::string_view manual_text = R"(.TH POLYGLOW 1 "" "Polyglow {}"
.ad l
.nh
.SH NAME
polyglow \- simulate gravitating particles on every GPU, and show them live
.SH SYNOPSIS
.B polyglow
.RI [ COMMAND "] [" INPUT "] [" OPTION ...]
.SH DESCRIPTION
INPUT is a snapshot, a checkpoint, a scene in TOML, or a built-in scene: {}.
With no command, Polyglow opens its window, where F1 lists the controls.
A machine with no GPU uses its CPU.
.SH COMMANDS
{}.SH OPTIONS
The commands that take each option follow it.
{}.SH EXAMPLES
.nf
polyglow run collision \-\-until 26 \-\-frame collision.png
polyglow convert snap_042 snap.hdf5
.fi
.SH EXIT STATUS
0 for success, 2 for bad usage or input, and 1 for any other failure.
.SH FILES
.TP
.I ~/.config/polyglow/settings.json
The window's settings.
.TP
.I ~/.cache/polyglow/kernels
Compiled kernels, which are safe to delete.
.SH SEE ALSO
The manual starts at README.md in share/doc/polyglow.
)";

std::string as_roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  return escaped;
}

}  // namespace

std::string manual_page(std::span<const CommandSummary> commands) {
  std::string jobs;
  for (const CommandSummary& command : commands.subspan(1))
    jobs += fmt::format(".TP\n.B {}\n{}.\n", command.name, as_roff(command.help));
  std::string options;
  for (const Option& option : option_table()) {
    if (option.help == nullptr) continue;
    std::vector<std::string_view> takers;
    for (const CommandSummary& command : commands) {
      if ((option.commands & command.bit) != 0)
        takers.push_back(command.name.empty() ? "window" : command.name);
    }
    options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR ({})\n{}.\n", as_roff(option.name),
                           as_roff(option.value != nullptr ? option.value : ""), fmt::join(takers, ", "),
                           as_roff(option.help));
  }
  return fmt::format(manual_text, POLYGLOW_VERSION, as_roff(scene_names()), jobs, options);
}

}  // namespace polyglow
