// Text tables, as people, spreadsheets and N-body codes write them.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// Any text may be a table. For a gzipped file, `start` is the start of what it unpacks to.
bool is_table(const std::filesystem::path& path, std::string_view start);
Loaded read_table(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace polyglow
