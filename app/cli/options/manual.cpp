#include "app/cli/options/manual.hpp"

#include <fmt/ranges.h>

#include "app/cli/commands/command_table.hpp"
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

std::string manual_entry(const Option& option) {
  std::vector<std::string_view> commands;
  if ((option.commands & default_command.bit) != 0) commands.emplace_back(default_command.name);
  for (const CliCommand& command : subcommands) {
    if ((option.commands & command.bit) != 0) commands.emplace_back(command.name);
  }
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR ({})\n{}.\n", as_roff(option.name), as_roff(option.value),
                     fmt::join(commands, ", "), as_roff(option.help));
}

}  // namespace

std::string manual_page() {
  std::string jobs;
  for (const CliCommand& command : subcommands)
    jobs += fmt::format(".TP\n.B {}\n{}.\n", command.name, as_roff(command.help));
  std::string options;
  for (const OptionGroup& group : option_table()) {
    options += fmt::format(".SS {}\n", group.title);
    for (const Option& option : group.options) {
      if (!option.help.empty()) options += manual_entry(option);
    }
  }
  return fmt::format(manual_text, POLYGLOW_VERSION, as_roff(scene_names()), jobs, options);
}

}  // namespace polyglow
