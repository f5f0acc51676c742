#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/input.hpp"
#include "app/cli/manual.hpp"
#include "app/cli/option_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/engine/failure.hpp"
#include "compute/comm/launcher.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

struct Command {
  std::string_view name;
  CommandSet bit;
  const char* help;
  void (*carry_out)(const Options&, Cluster&);
};

constexpr std::array commands{
    Command{"", for_window, "Simulate gravitating particles on every GPU, and show them in a window",
            window_command},
    Command{"run", for_run, "Simulate with no window", run_command},
    Command{"record", for_record, "Make a video, or numbered pictures, with no window", record_command},
    Command{"forces", for_forces, "Evaluate the forces once, and write id,ax,ay,az,potential",
            forces_command},
    Command{"info", for_info, "Describe a snapshot, its components and what a run would choose",
            info_command},
    Command{"convert", for_convert, "Write a snapshot in another format", convert_command},
    Command{"devices", for_devices, "List the OpenCL devices with their indices", devices_command},
    Command{"doctor", for_doctor, "Try every device and buffer path, and say how to mend what fails",
            doctor_command},
    Command{"bench", for_bench, "Run fixed, checked cases, with a screenshot for each", bench_command}};

std::string list_commands() {
  std::string text = "Commands, each with its own --help:";
  for (const Command& command : std::span(commands).subspan(1)) {
    text += fmt::format("\n  polyglow {:<19}{}", command.name, command.help);
  }
  return text;
}

void print_manual() {
  std::vector<CommandSummary> summaries;
  summaries.reserve(commands.size());
  for (const Command& command : commands) summaries.push_back({command.name, command.bit, command.help});
  print_result("{}", manual_page(summaries));
}

void offer(CLI::App& app, const Option& option, Options& options) {
  const auto set = [&](const std::string& text) {
    try {
      option.set(options, text);
    } catch (const InputError& wanted) {
      throw InputError(fmt::format("{} is '{}'; it must be {}", option.name, text, wanted.what()));
    }
  };
  if (option.value == nullptr) {
    app.add_flag_callback(
        option.name, [set] { set({}); }, option.help);
  } else if (option.help == nullptr) {
    app.add_option_function<std::string>(option.name, set)->group("");
  } else if (option.values == 1 && !option.repeats) {
    app.add_option_function<std::string>(option.name, set, option.help)->type_name(option.value);
  } else {
    const auto set_each = [set](const std::vector<std::string>& texts) {
      std::for_each(texts.begin(), texts.end(), set);
    };
    CLI::Option* added =
        app.add_option_function<std::vector<std::string>>(option.name, set_each, option.help);
    added->type_name(option.value)->expected(option.values);
    if (option.repeats) added->allow_extra_args(false)->take_all();
  }
}

/// The list of further parts has taken the output's name too.
void take_output_from_parts(Options& options) {
  if (options.more_inputs.empty()) throw InputError("OUT is required; see 'polyglow convert --help'");
  options.output = options.more_inputs.back();
  options.more_inputs.pop_back();
}

/// Ranks that went different ways would wait for each other for ever.
void check_same_course(const Command& command, const Options& options, Cluster& cluster) {
  const PictureSize size = options.size.value_or(PictureSize());
  const std::size_t run_state = std::hash<std::string>()(fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", command.name, options.watch, options.resume,
      options.look.range.has_value(), options.density.empty(),
      name_of(options.look.colouring.value_or(Colouring::component)), options.checkpoint.empty(),
      options.series.empty() ? 0 : options.series_steps,
      options.diagnostics.empty() ? 0 : options.diagnostics_steps,
      options.potentials || options.accelerations, options.steps ? std::to_string(*options.steps) : "",
      options.until ? fmt::format("{}", *options.until) : "", options.output.empty(), options.frame.empty(),
      size.width, size.height, options.json));
  if (cluster.gather(std::vector{run_state}).front() != run_state) {
    throw InputError(
        "its command or options are not those of rank 0; only the devices and shares may differ, and rank 0 "
        "alone writes the outputs");
  }
}

void parse_and_run(int argc, const char* const* argv, Cluster& cluster) {
  if (argc == 2 && std::string_view(argv[1]) == "--manual") return print_manual();
  const Command* command = commands.data();
  for (const Command& named : std::span(commands).subspan(1)) {
    if (argc > 1 && named.name == argv[1]) command = &named;
  }
  const int skipped = command->name.empty() ? 0 : 1;

  Options options;
  CLI::App app(command->help, skipped == 0 ? "polyglow" : fmt::format("polyglow {}", command->name));
  app.set_version_flag("--version", "polyglow " POLYGLOW_VERSION);
  if (command->bit == for_window) app.footer(list_commands());
  if ((command->bit & (for_devices | for_doctor | for_bench)) == 0) {
    app.add_option("INPUT", options.input,
                   "A snapshot, a checkpoint, a .toml scene, or one of: " + scene_names())
        ->type_name("")
        ->required(command->bit != for_window);
  }
  options.plays = (command->bit & (for_window | for_record)) != 0;
  options.is_window = command->bit == for_window;
  const bool partial = std::find(argv, argv + argc, std::string_view("--partial")) != argv + argc;
  if (options.plays || partial)
    app.add_option("MORE", options.more_inputs,
                   options.plays ? "Further snapshots, to play in turn. INPUT may also be their folder"
                                 : "Further parts of the snapshot")
        ->type_name("");
  if (command->bit == for_convert)
    app.add_option("OUT", options.output, "The file to write")->type_name("")->required(!partial);
  for (const Option& option : option_table()) {
    if ((option.commands & command->bit) != 0) offer(app, option, options);
  }
  try {
    app.parse(argc - skipped, argv + skipped);
  } catch (const CLI::Success& help) {
    if (cluster.leads()) app.exit(help);
    return;
  } catch (const CLI::ExtrasError&) {
    throw InputError(
        fmt::format("not expected: {}; see '{} --help'", fmt::join(app.remaining(), " "), app.get_name()));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see '{} --help'", error.what(), app.get_name()));
  }
  if (command->bit == for_convert && partial) take_output_from_parts(options);
  if (options.steps && options.until) throw InputError("--steps and --until both end the run; give only one");
  for (const auto& [detail, main] : {std::pair{"--checkpoint-seconds", "--checkpoint"},
                                     {"--resume", "--checkpoint"},
                                     {"--series-steps", "--series"},
                                     {"--diagnostics-steps", "--diagnostics"}}) {
    if (app.get_option_no_throw(detail) != nullptr && app.count(detail) > app.count(main))
      throw InputError(fmt::format("{} needs a file to write; add {}", detail, main));
  }
  if ((command->bit & (for_devices | for_doctor | for_info)) == 0) check_launch();
  check_same_course(*command, options, cluster);
  command->carry_out(options, cluster);
}

}  // namespace

void execute(int argc, const char* const* argv, Cluster& cluster) try {
  parse_and_run(argc, argv, cluster);
} catch (const InputError& error) {
  throw InputError(spell_as_flags(error.what()));
} catch (const std::exception&) {
  throw std::runtime_error(spell_as_flags(current_failure()));
}

}  // namespace polyglow
