#include "app/cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/options/parser.hpp"
#include "app/cli/output/console.hpp"
#include "app/engine/failure.hpp"
#include "compute/comm/launcher.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

std::string times_text(const Options& options) {
  const RunTimes& times = options.times;
  std::string text =
      fmt::format("{} {} {}", options.analyse, options.analysis.bins.value_or(0), options.analysis.edges);
  const auto add = [&](const std::optional<GivenTime>& time) {
    text += time ? fmt::format(" {} {}", time->value, time->unit.value_or(0)) : " -";
  };
  for (const auto& time : {times.until, times.series_every}) add(time);
  std::ranges::for_each(times.series_at, add);
  return text;
}

/// Ranks whose options led them to different collective calls would wait for each other for ever.
void check_ranks_agree(const CliCommand& command, const Options& options, Cluster& cluster) {
  const PictureSize size = options.size.value_or(PictureSize());
  const WriteOptions& writing = options.writing;
  const std::string text =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", command.name, options.watch,
                  options.resume, options.look.range.has_value(), options.density.empty(),
                  name_of(options.look.colouring.value_or(Colouring::component)), options.checkpoint.empty(),
                  options.series.empty() ? "" : std::to_string(options.series_steps.value_or(0)),
                  options.diagnostics.empty() ? 0 : options.diagnostics_steps,
                  fmt::format("{} {}", options.potentials, options.accelerations),
                  options.steps ? std::to_string(*options.steps) : "", times_text(options),
                  options.output.empty(), options.frame.empty(), size.width, size.height, options.json) +
      fmt::format(" {} {} {} {} {} {}", options.frames.value_or(0), options.frames_per_second, options.cases,
                  options.quick, options.sustain_seconds, options.compared.empty()) +
      fmt::format(" {} {} {} {} {} {} {} {} {} {} {}",
                  std::filesystem::path(options.output).extension().string(),
                  std::filesystem::path(options.series).extension().string(), writing.format, writing.files,
                  writing.big_endian ? int{*writing.big_endian} : -1, writing.compress, writing.as_stored,
                  options.isolated, options.reading.columns, options.reading.partial,
                  options.look.edge_on.has_value());
  if (!cluster.same_as_root(text)) {
    throw InputError(
        "its command or options are not those of rank 0; only the devices and shares may differ");
  }
}

}  // namespace

void execute(int argc, const char* const* argv, Cluster& cluster) try {
  const Invocation invocation = parse_arguments(argc, argv);
  if (invocation.command == nullptr) {
    if (cluster.is_root()) print_result("{}", invocation.text);
    return;
  }
  const CliCommand& command = *invocation.command;
  if ((command.bit & (for_devices | for_doctor | for_info)) == 0) check_launch();
  check_ranks_agree(command, invocation.options, cluster);
  command.run(invocation.options, cluster);
} catch (const InputError& error) {
  throw InputError(spell_as_flags(error.what()));
} catch (const std::exception&) {
  throw std::runtime_error(spell_as_flags(current_failure()));
}

}  // namespace polyglow
