#pragma once

#include <filesystem>

#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

/// Collective. Throws InputError unless all ranks have the same options, and files with the same contents.
/// It compares each file's size and some blocks from all over it, but not its name, since a rank may have a
/// copy of its own. A file may be absent if it is so for all.
void require_same_input(Communicator& ranks, std::span<const std::filesystem::path> files,
                        std::string_view options = {});

}  // namespace polyglow
