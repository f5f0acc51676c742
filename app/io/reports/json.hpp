#pragma once

#include <nlohmann/json.hpp>

namespace polyglow {

using Json = nlohmann::ordered_json;

/// Drivers' names and users' paths need not be valid UTF-8.
inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace polyglow
