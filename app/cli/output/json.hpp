#pragma once

#include <optional>

#include "app/io/reports/json.hpp"

namespace polyglow {

inline Json to_json(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

}  // namespace polyglow
