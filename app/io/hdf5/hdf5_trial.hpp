// libhdf5 can crash or loop without end on a damaged file. So the program has a child process try each file
// first, and reads it itself only if the child survives. The child is the program, started again with
// hdf5_trial_argument. The library and other hosts enable no trials, and simply read in their own process.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

inline constexpr std::string_view hdf5_trial_argument = "--try-hdf5";

/// Enables trials in the whole process for as long as it lives. Make at most one, before any thread reads a
/// file.
class Hdf5Trials {
 public:
  /// `program` is the path of the polyglow program.
  explicit Hdf5Trials(std::string program);
  Hdf5Trials(const Hdf5Trials&) = delete;
  Hdf5Trials& operator=(const Hdf5Trials&) = delete;
  ~Hdf5Trials();
};

/// What a child is to try.
struct Hdf5Trial {
  std::filesystem::path path;
  /// If empty, the child only looks at what kind of file it is, and which run wrote it. Otherwise it reads
  /// the snapshot, with these options as words.
  std::vector<std::string> read_options{};
  /// Each rank's child tries its own fraction of the rows, and keeps none of them.
  Communicator::Place place{};
};

/// Does nothing unless trials are enabled. Throws InputError if the child refuses the file, crashes or loops.
/// `while_waiting` is called often, and may throw to cancel the trial.
void try_hdf5_in_child(
    const Hdf5Trial& trial, const std::function<void()>& while_waiting = [] {});

/// The child's side: takes the trial from standard input, calls `read` with it, reports to the parent, and
/// ends the process.
[[noreturn]] void serve_hdf5_trial(void (*read)(const Hdf5Trial&));

}  // namespace polyglow
