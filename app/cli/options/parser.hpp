#pragma once

#include <string>

#include "app/cli/commands/command_table.hpp"

namespace polyglow {

/// What a command line asks for.
struct Invocation {
  /// It is null if the arguments only ask for some text, such as the help or the version.
  const CliCommand* command = nullptr;
  Options options{};
  std::string text{};
};

/// Throws InputError for arguments that the command does not accept.
Invocation parse_arguments(int argc, const char* const* argv);

}  // namespace polyglow
