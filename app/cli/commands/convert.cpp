#include <fmt/ranges.h>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/output/json.hpp"
#include "app/cli/output/notes.hpp"
#include "app/cli/results/output_files.hpp"
#include "app/engine/failure.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/formats/gadget/other_blocks.hpp"
#include "compute/model/file_fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

/// Parts replace an earlier file of the snapshot's own name, which would be opened in their place.
void remove_whole_file(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent) || is_among(path, inputs))
    return;
  std::filesystem::remove(path);
  print_status("note: the parts replace the earlier '{}'\n", path.string());
}

/// The particles are converted even if the other fields cannot be read, or do not fit in memory.
OtherFields read_fields(const Snapshot& snapshot, const Options& options) {
  try {
    if (snapshot.file_fields) return snapshot.file_fields->read();
  } catch (const std::exception&) {
    print_notes(options.input, {"its other fields cannot be kept: " + current_failure()});
  }
  return {};
}

/// Returns the names of what the input has beside its particles and these fields.
std::vector<std::string> unreadable_fields(const Loaded& loaded, const OtherFields& fields) {
  std::vector<std::string> names;
  if (loaded.format == "tipsy" && !fields.all().empty()) return names;
  for (std::size_t k = 0; const std::string& name : loaded.unread) {
    std::string own = name;
    if (loaded.format == "gadget1") own = usual_block_name(k++, 4, 1).value_or(name);
    if (loaded.format.starts_with("gadget")) own = field_of_block(own);
    if (std::ranges::none_of(fields.all(), [&](const auto& entry) {
          return entry.first == name || entry.first.starts_with(own);
        }))
      names.push_back(name);
  }
  return names;
}

}  // namespace

void convert_command(const Options& options, Cluster& cluster) {
  if (!cluster.is_root()) return;
  if (options.writing.format.empty() && !std::filesystem::path(options.output).has_extension()) {
    throw InputError(fmt::format("'{}' has no extension to tell the format; give --format: {}",
                                 options.output, format_names()));
  }
  const SnapshotOutput output(options.output, options.writing);
  check_outputs(options);
  OpenedInput input(options);
  check_inputs_are_safe(options, input.files());
  Loaded loaded = std::move(input).take();
  print_notes(options.input, loaded.notes);

  Snapshot& snapshot = loaded.snapshot;
  if (const auto constant = options.preferences.gravitational_constant) {
    snapshot.gravitational_constant = *constant;
    snapshot.units.reset();
  }
  // A checkpoint keeps the softenings that its run chose only in its restart, which other formats lack.
  if (is_checkpoint(snapshot)) record_softenings(snapshot, snapshot.restart->parameters);
  auto [lost, of_header] = output.losses(snapshot);
  lost.insert(lost.end(), of_header.begin(), of_header.end());
  if (is_checkpoint(snapshot)) {
    lost.emplace_back("what a checkpoint has for resuming exactly");
    const Restart& whole = *snapshot.restart;
    snapshot.restart = std::make_shared<Restart>(Restart{whole.parameters, {}, {whole.run_state.clock}});
  }
  if (snapshot.restart && output.format() != "hdf5") lost.emplace_back("the step and the physics of its run");
  OtherFields fields = read_fields(snapshot, options);
  std::vector<std::string> dropped = unreadable_fields(loaded, fields);
  const StoredFields stored = output.prepare(std::move(fields), snapshot);
  dropped.insert(dropped.begin(), stored.dropped.begin(), stored.dropped.end());
  if (!dropped.empty()) lost.push_back(fmt::format("the fields {}", fmt::join(dropped, ", ")));
  const std::string conversion = output.conversion(snapshot);
  output.write(snapshot, stored);
  if (options.writing.files > 1) remove_whole_file(options.output, loaded.files);

  std::vector<std::string> written;
  for (const std::filesystem::path& file : output.files()) {
    if (std::error_code absent; std::filesystem::exists(file, absent)) written.push_back(file.string());
  }
  print_status("wrote {} particles as {}: {}\n", snapshot.particles.size(), output.format(),
               fmt::join(written, ", "));
  print_file_note(options.output, conversion);
  if (!stored.unconverted.empty())
    print_file_note(options.output, fmt::format("the input's own values of {}, whose units are not known",
                                                fmt::join(stored.unconverted, ", ")));
  print_file_note(options.output, output.unusual_widths(snapshot));
  print_losses(options.output, lost);
  if (options.json)
    print_result("{}", dump({{"format", output.format()},
                             {"count", snapshot.particles.size()},
                             {"files", written},
                             {"dropped", lost}}));
}

}  // namespace polyglow
