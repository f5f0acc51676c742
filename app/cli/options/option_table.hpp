// The table of options, from which the parser, --help and the man page follow.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/setup/options.hpp"

namespace polyglow {

/// Each command has a bit, and an option lists the commands that offer it as a union of those.
enum CommandSet : unsigned {
  for_window = 1U,
  for_run = 2U,
  for_forces = 4U,
  for_devices = 8U,
  for_info = 16U,
  for_convert = 32U,
  for_bench = 64U,
  for_doctor = 128U,
  for_record = 256U,
  for_analyse = 512U,

  for_saving = for_window | for_run,
  for_stepping = for_saving | for_record,
  for_computing = for_stepping | for_forces | for_analyse,
  for_reading = for_computing | for_info | for_convert
};

struct Option {
  std::string name;
  /// How the help shows the value. It is empty for an option that takes none.
  std::string value;
  /// An option with no help is hidden.
  std::string help;
  unsigned commands;
  /// Parses one value into the options. It throws an InputError whose message completes "it must be ...".
  std::function<void(Options& options, std::string_view text)> set;
  /// How many values follow the name. `set` is called for each in turn.
  int values = 1;
  bool repeats = false;
};

/// The options under one heading of --help.
struct OptionGroup {
  const char* title;
  std::vector<Option> options;
};

std::span<const OptionGroup> option_table();

/// A rule about two options, which holds in each command that offers both.
struct OptionRule {
  enum class Kind : std::uint8_t { needs, excludes };

  const char* option;
  Kind kind;
  const char* other;
};

std::span<const OptionRule> option_rules();

}  // namespace polyglow
