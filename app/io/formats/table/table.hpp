// Text tables, as people, spreadsheets and N-body codes write them.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

Loaded read_table(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace polyglow
