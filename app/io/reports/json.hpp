#pragma once

#include <nlohmann/json.hpp>

namespace polyglow {

using Json = nlohmann::ordered_json;

/// Returns the JSON as indented text. Invalid UTF-8 is replaced, since drivers' names and users' paths may
/// contain it.
inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace polyglow
