#pragma once

#include <glm/vec3.hpp>
#include <optional>

#include "app/io/reports/json.hpp"

namespace polyglow {

inline Json to_json(glm::dvec3 vector) {
  return {vector.x, vector.y, vector.z};
}

inline Json to_json(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

}  // namespace polyglow
