#include "app/hosted/hosted_files.hpp"

#include <fmt/ranges.h>

#include "app/io/files/output_file.hpp"
#include "app/io/files/output_lock.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {

std::vector<std::string> HostedFiles::save(Simulation& simulation, const SnapshotRequest& request) const {
  SnapshotOutput output(request.path, {.format = request.format});
  if ((request.potentials && !output.holds_potentials()) ||
      (request.accelerations && !output.holds_accelerations()))
    throw InputError(
        fmt::format("{} has no place for those forces; write hdf5, gadget2, csv or npy", output.format()));
  for (const std::filesystem::path& file : output.files()) {
    check_not_input(file, inputs_);
    check_output(file);
  }
  if (request.potentials || request.accelerations) simulation.measure();
  const Capture capture = simulation.capture().value();
  const Snapshot snapshot = capture.snapshot(request.potentials, request.accelerations);
  if (output.has_choice_of_reals()) output.set_doubles(capture.needs_doubles(snapshot));
  std::vector<std::string> notes;
  for (const std::string& phrase : {output.conversion(snapshot), output.unusual_widths(snapshot)}) {
    if (!phrase.empty()) notes.push_back(fmt::format("'{}' has {}", request.path.string(), phrase));
  }
  output.write(snapshot);
  if (const Losses losses = output.losses(snapshot); !losses.of_particles.empty())
    notes.push_back(
        fmt::format("'{}' drops {}", request.path.string(), fmt::join(losses.of_particles, "; ")));
  return notes;
}

void HostedFiles::checkpoint(Simulation& simulation, const std::filesystem::path& path, bool overwrite) {
  if (is_stream(path))
    throw InputError("a checkpoint cannot go to a device or a pipe; give the name of a file");
  const bool own = is_among(path, own_checkpoints_);
  if (!own) check_not_input(path, inputs_);
  check_output(path);
  const OutputLock lock(path);
  if (std::error_code absent; !own && !overwrite && std::filesystem::file_size(path, absent) > 0 && !absent)
    throw InputError(fmt::format(
        "'{}' exists, and this simulation did not write it; choose another name, or {} to replace it",
        path.string(), switch_on("overwrite")));
  write_gadget_hdf5(path, simulation.capture().value().checkpoint(), {});
  if (!own) own_checkpoints_.push_back(std::filesystem::absolute(path));
}

}  // namespace polyglow
