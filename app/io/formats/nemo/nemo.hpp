// The structured binary snapshots of NEMO and ZENO.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool is_nemo(const std::filesystem::path& path, std::string_view start);
/// If the file has several snapshots, this reads the first that has particles.
Loaded read_nemo(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace polyglow
