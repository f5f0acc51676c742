#include "app/cli/results/checkpoint_writer.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/engine/failure.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

Snapshot finite_checkpoint(const Capture& capture) {
  Snapshot checkpoint = capture.checkpoint();
  if (const auto fault = first_fault(checkpoint)) {
    throw std::runtime_error(
        fmt::format("at step {}, {}, so no checkpoint is written; use a smaller --dt or a larger --softening",
                    capture.clock().step, *fault));
  }
  return checkpoint;
}

std::string saved_words(const Snapshot& checkpoint, const std::filesystem::path& path) {
  return fmt::format("The state at step {} is saved in '{}': give that as INPUT to go on",
                     step_of(checkpoint), path.string());
}

}  // namespace

CheckpointWriter::CheckpointWriter(std::string path)
    : path_(std::move(path)),
      spare_name_(fmt::format("polyglow-rescue-{}-{}.hdf5", time_stamp(), process_id())) {}

/// If other ranks had locks too, a write and a rescue could each hold some, and wait for each other.
std::unique_lock<std::mutex> CheckpointWriter::lock_on_root(const Capture& capture) {
  return capture.ranks().is_root() ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
}

void CheckpointWriter::write(const Capture& capture) {
  const std::unique_lock lock = lock_on_root(capture);
  if (capture.ranks().any(lock && rescued_)) return;
  const Snapshot checkpoint = finite_checkpoint(capture);
  try {
    write_gadget_hdf5(path_, checkpoint, {});
  } catch (const std::exception&) {
    throw std::runtime_error(fmt::format("{}. {}", current_failure(), write_spare(checkpoint)));
  }
  if (lock) remove_spare();
}

std::string CheckpointWriter::rescue(const Capture& capture) {
  const std::unique_lock lock = lock_on_root(capture);
  if (lock) rescued_ = true;
  std::optional<Snapshot> checkpoint;
  try {
    checkpoint = finite_checkpoint(capture);
    if (!path_.empty()) {
      write_gadget_hdf5(path_, *checkpoint, {});
      return saved_words(*checkpoint, path_);
    }
  } catch (const std::exception&) {
    if (!checkpoint) return "No checkpoint could be written: " + current_failure();
  }
  return write_spare(*checkpoint);
}

/// Returns a sentence that says where the checkpoint was written, or why it could not be.
std::string CheckpointWriter::write_spare(const Snapshot& checkpoint) {
  std::error_code absent;
  std::string failure;
  Communicator& ranks = checkpoint.ranks();
  for (const std::filesystem::path& folder :
       {std::filesystem::path(), std::filesystem::temp_directory_path(absent), home_folder()}) {
    const std::filesystem::path path = ranks.gather_texts((folder / spare_name_).string()).front();
    try {
      write_gadget_hdf5(path, checkpoint, {});
    } catch (const std::exception&) {
      failure = current_failure();
      continue;
    }
    if (!ranks.is_root()) return {};
    if (!std::filesystem::equivalent(path, spare_, absent)) remove_spare();
    spare_ = path;
    return saved_words(checkpoint, path);
  }
  if (!ranks.is_root()) return {};
  return fmt::format("No checkpoint could be written in the current, the temporary or the home folder: {}{}",
                     failure,
                     spare_.empty() ? "" : fmt::format(". An earlier one is in '{}'", spare_.string()));
}

/// Call it only once a later state has been saved elsewhere.
void CheckpointWriter::remove_spare() {
  std::error_code ignored;
  std::filesystem::remove(std::exchange(spare_, {}), ignored);
}

}  // namespace polyglow
