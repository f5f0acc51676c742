#include "app/io/formats/hdf5/hdf5_snapshot.hpp"

#include "app/io/checkpoint/run_record.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/hdf5/plain_hdf5.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

Loaded read_hdf5_here(const std::filesystem::path& path, const ReadOptions& options) {
  Hdf5Input input;
  input.tried = true;
  input.trial = options.trial;
  const Hdf5Group root = read_together(*options.ranks, [&] { return input.open(path); });
  if (!read_together(*options.ranks, [&] { return is_gadget_style(root); }))
    return read_plain_hdf5(root, path, options);
  refuse_columns(options);
  return read_gadget_hdf5(input, path, options);
}

std::vector<std::string> read_options_as_words(const ReadOptions& options) {
  std::vector<std::string> words{options.columns, options.partial ? "partial" : "whole"};
  for (const std::filesystem::path& part : options.more_parts) words.push_back(part.string());
  return words;
}

ReadOptions read_options_from(const std::vector<std::string>& words) {
  const bool partial = words.at(1) == "partial";
  return {.columns = words.at(0), .partial = partial, .more_parts = {words.begin() + 2, words.end()}};
}

/// Makes the calls into libhdf5 that the parent is about to make.
void read_on_trial(const Hdf5Trial& trial) {
  if (trial.read_options.empty()) {
    static_cast<void>(read_run_point(trial.path));
    static_cast<void>(hdf5_may_hold_particles(trial.path));
    return;
  }
  ReadOptions options = read_options_from(trial.read_options);
  options.trial = trial.place;
  read_together(one_rank(), [&] { read_hdf5_here(trial.path, options); });
}

}  // namespace

bool is_hdf5(const std::filesystem::path& path, std::string_view /*start*/) {
  return looks_like_hdf5(path);
}

Loaded read_hdf5(const std::filesystem::path& path, const ReadOptions& options) {
  read_together(*options.ranks, [&] {
    try_hdf5_in_child({path, read_options_as_words(options), options.ranks->place()}, [&] {
      if (options.on_progress) options.on_progress(0);
    });
  });
  return read_hdf5_here(path, options);
}

bool hdf5_may_hold_particles(const std::filesystem::path& path) {
  Hdf5Input input;
  const Hdf5Group root = input.open(path);
  return is_gadget_style(root) || !is_halo_catalogue(root);
}

void run_hdf5_trial() {
  serve_hdf5_trial(read_on_trial);
}

}  // namespace polyglow
