#include "app/cli/options/parser.hpp"

#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "app/cli/options/manual.hpp"
#include "app/cli/options/settings_page.hpp"
#include "app/setup/input.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

bool plays_series(const CliCommand& command) {
  return (command.bit & (for_window | for_record)) != 0;
}

void add_positionals(CLI::App& app, const CliCommand& command, Options& options) {
  if ((command.bit & for_reading) == 0) return;
  app.add_option("INPUT", options.input,
                 "A snapshot, a checkpoint, a .toml scene, or one of: " + scene_names())
      ->type_name("")
      ->required(command.bit != for_window);
  // CLI11 cannot have a list before a last positional argument, so the output of convert ends its list.
  const bool converts = command.bit == for_convert;
  const char* help =
      plays_series(command) ? "Further snapshots, to play in turn. INPUT may also be their folder"
      : converts ? "The file to write. With --partial, further parts of the snapshot come before it"
                 : "With --partial, further parts of the snapshot";
  app.add_option(converts ? "OUT" : "MORE", options.more_inputs, help)->type_name("")->required(converts);
}

void add_table_option(CLI::App& app, const Option& option, const char* group, Options& options) {
  // CLI11 calls this as the option's validator, once for each value.
  const auto set = [&](const std::string& text) {
    try {
      option.set(options, text);
    } catch (const InputError& wanted) {
      throw InputError(fmt::format("{} is '{}'; it must be {}", option.name, text, wanted.what()));
    }
  };
  CLI::Option* added = nullptr;
  if (option.value.empty()) {
    added = app.add_flag_callback(
        option.name, [set] { set({}); }, option.help);
  } else {
    added =
        app.add_option(option.name, option.help)->type_name(option.value)->expected(option.values)->each(set);
    if (option.repeats) added->take_all();
  }
  added->group(option.help.empty() ? "" : group);
}

void define_command(CLI::App& app, const CliCommand& command, Options& options) {
  app.set_version_flag("--version", "polyglow " POLYGLOW_VERSION);
  add_positionals(app, command, options);
  for (const OptionGroup& group : option_table()) {
    for (const Option& option : group.options) {
      if ((option.commands & command.bit) != 0) add_table_option(app, option, group.title, options);
    }
  }
  for (const OptionRule& rule : option_rules()) {
    CLI::Option* option = app.get_option_no_throw(rule.option);
    CLI::Option* other = app.get_option_no_throw(rule.other);
    if (option == nullptr || other == nullptr) continue;
    rule.kind == OptionRule::Kind::needs ? option->needs(other) : option->excludes(other);
  }
}

/// Adds a flag that only asks for a text, in the way that --version does.
void add_text_flag(CLI::App& app, const char* name, const char* help, std::string (*text)()) {
  app.add_flag_callback(
      name, [text] { throw CLI::CallForVersion(text(), 0); }, help);
}

[[noreturn]] void throw_usage_error(const CLI::App& app, std::string_view fault) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  throw InputError(fmt::format("{}; see 'polyglow {}--help'", fault,
                               chosen.empty() ? "" : chosen.front()->get_name() + " "));
}

[[noreturn]] void throw_not_expected(const CLI::App& app, const std::vector<std::string>& arguments) {
  throw_usage_error(app, fmt::format("not expected: {}", fmt::join(arguments, " ")));
}

/// Sets the options that follow from the command, or from more than one argument.
void complete_options(const CLI::App& app, const CliCommand& command, Options& options) {
  options.plays = plays_series(command);
  options.is_window = command.bit == for_window;
  options.writing.doubles = options.preferences.precision == Precision::fp64;
  if (command.bit == for_convert) {
    options.output = options.more_inputs.back();
    options.more_inputs.pop_back();
  }
  if (!options.plays && !options.reading.partial && !options.more_inputs.empty())
    throw_not_expected(app, options.more_inputs);
}

}  // namespace

Invocation parse_arguments(int argc, const char* const* argv) {
  Invocation invocation{&default_command};
  CLI::App app(default_command.help, "polyglow");
  app.require_subcommand(0, 1);
  for (const CliCommand& command : subcommands) {
    CLI::App& own =
        *app.add_subcommand(command.name, command.help)->group("Commands, each with its own --help");
    own.preparse_callback([&](std::size_t) {
      // What came before the command's name would be taken for the window's, and then be ignored.
      if (!app.parse_order().empty() && app.get_help_ptr()->empty())
        throw_usage_error(
            app, fmt::format("the command '{0}' must come first; for a file of that name, write ./{0}",
                             command.name));
      invocation.command = &command;
      define_command(own, command, invocation.options);
    });
  }
  define_command(app, default_command, invocation.options);
  add_text_flag(app, "--manual", "Print the source of the man page and exit", manual_page);
  add_text_flag(app, "--settings", "Print the reference of the physics settings, as Markdown, and exit",
                settings_page);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& request) {
    const std::string text = request.what();
    return {.text = text.ends_with('\n') ? text : text + '\n'};
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ExtrasError&) {
    throw_not_expected(app, app.remaining(true));
  } catch (const CLI::RequiresError& error) {
    // The message ends in the name of the option that is missing.
    const std::string_view fault = error.what();
    throw InputError(fmt::format("{}; add{} with the name of a file", fault, fault.substr(fault.rfind(' '))));
  } catch (const CLI::ExcludesError& error) {
    throw InputError(fmt::format("{}; give only one", error.what()));
  } catch (const CLI::ParseError& error) {
    throw_usage_error(app, error.what());
  }
  complete_options(app, *invocation.command, invocation.options);
  return invocation;
}

}  // namespace polyglow
