#pragma once

#include <span>
#include <string_view>

#include "app/setup/options.hpp"

namespace polyglow {

/// Bits that say which commands offer an option.
enum CommandSet : unsigned {
  for_window = 1U,
  for_run = 2U,
  for_forces = 4U,
  for_devices = 8U,
  for_info = 16U,
  for_convert = 32U,
  for_bench = 64U,
  for_doctor = 128U,
  for_record = 256U
};

struct Option {
  const char* name;
  const char* value;  ///< How help shows the value, or null for a flag.
  const char* help;   ///< Null hides it.
  unsigned commands;
  /// Throws InputError that says what the value must be.
  void (*set)(Options& options, std::string_view text);
  int values = 1;  ///< How many it takes, unless it is a flag. Each is set in turn.
  bool repeats = false;
};

std::span<const Option> option_table();

}  // namespace polyglow
