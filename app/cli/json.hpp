#pragma once

#include <glm/vec3.hpp>
#include <nlohmann/json.hpp>
#include <optional>

namespace polyglow {

using Json = nlohmann::ordered_json;

/// Drivers' names and users' paths need not be valid UTF-8.
inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline Json to_json(glm::dvec3 vector) {
  return {vector.x, vector.y, vector.z};
}

inline Json to_json(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

}  // namespace polyglow
