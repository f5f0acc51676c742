#pragma once

#include <string>
#include <string_view>

#include "app/io/scene/toml_library.hpp"

namespace polyglow {

/// Returns a document as text. Keys stay in the order of the text that they were read from, and new ones
/// follow. Of that text's comments, those at its start are kept.
std::string document_text(const toml::table& top, std::string_view source = {});

}  // namespace polyglow
