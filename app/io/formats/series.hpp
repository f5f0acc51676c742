#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace polyglow {

/// Orders names so that the numbers in them count as numbers: snap_9 comes before snap_10.
bool precedes_by_name(const std::filesystem::path& a, const std::filesystem::path& b);

/// Returns the snapshots of a folder, in order. They are the largest set of files whose names differ only in
/// their numbers, leaving out catalogues and the like. For a snapshot in several files, or in a folder of its
/// own, it gives the first file. Throws InputError if there is none.
std::vector<std::filesystem::path> snapshots_in(const std::filesystem::path& folder);

/// Returns the numbers, in ascending order, for which the file that `numbered` names exists. Those names must
/// be in one folder, and differ only in the number.
std::vector<std::uint64_t> numbers_in_use(
    const std::function<std::filesystem::path(std::uint64_t)>& numbered);

}  // namespace polyglow
