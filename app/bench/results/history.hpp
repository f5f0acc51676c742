// The benchmarks that the window has run, which its results screen lists.
#pragma once

#include "app/bench/results/stored_results.hpp"

namespace polyglow {

/// The window's benchmarks go to folders whose names start with this.
inline constexpr std::string_view bench_folder_prefix = "polyglow-bench-";

struct PastResults {
  StoredResults results;
  std::filesystem::path folder;  ///< Where its cards were written. It may be gone.
};

/// Copies the folder's results.json into the user's folder for state, so that it is found from anywhere.
void add_to_history(const std::filesystem::path& folder);

/// Takes that folder's results out of the history, and leaves the folder as it is.
void remove_from_history(const std::filesystem::path& folder);

/// Returns those copies, and the results in the benchmark folders within `parent`, newest first. Files that
/// cannot be read are left out.
std::vector<PastResults> read_history(const std::filesystem::path& parent);

}  // namespace polyglow
