#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"

namespace polyglow {

using Json = nlohmann::json;

/// What a command that must succeed prints with --json.
inline Json polyglow_json(const Arguments& arguments, const Environment& environment = {}) {
  const Exit exit = run_polyglow(arguments + Arguments{"--json"}, environment);
  if (exit.status != 0)
    throw std::runtime_error("exit status " + std::to_string(exit.status) + ": " + exit.err);
  return Json::parse(exit.out);
}

inline Environment sharing_layer(const std::string& mode = "") {
  return {{"OPENCL_LAYERS", built("libsharing_layer.so")}, {"SHARING_LAYER", mode}};
}

}  // namespace polyglow
