#pragma once

#include <glm/vec3.hpp>
#include <nlohmann/json.hpp>

namespace polyglow {

using Json = nlohmann::ordered_json;

/// Returns the JSON as indented text. Invalid UTF-8 is replaced, since drivers' names and users' paths may
/// contain it.
inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// Returns it as one line of ASCII.
inline std::string one_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

inline Json to_json(glm::dvec3 vector) {
  return {vector.x, vector.y, vector.z};
}

}  // namespace polyglow
