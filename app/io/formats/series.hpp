#pragma once

#include <filesystem>
#include <functional>
#include <vector>

namespace polyglow {

/// Numbers within names count as numbers: snap_9 comes before snap_10.
bool precedes_by_name(const std::filesystem::path& a, const std::filesystem::path& b);

/// The snapshots of a folder, in order: the largest set of files whose names differ only in their numbers,
/// but for catalogues and the like. Of a snapshot in several files, or in a folder of its own, it gives the
/// first. Throws InputError if there is none.
std::vector<std::filesystem::path> snapshots_in(const std::filesystem::path& folder);

/// The numbers, in rising order, for which there is a file of the name that `numbered` gives. Those names are
/// in one folder, and differ only in the number.
std::vector<std::uint64_t> numbers_in_use(
    const std::function<std::filesystem::path(std::uint64_t)>& numbered);

}  // namespace polyglow
