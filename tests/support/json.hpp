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

/// Two devices of one core each. `slowing` is as in helpers/slow_layer.cpp.
inline Environment slow_layer(const std::string& slowing) {
  return {{"OPENCL_LAYERS", built("libslow_layer.so")},
          {"SLOW_LAYER", slowing},
          {"POCL_DEVICES", "pthread basic"},
          {"POCL_MAX_PTHREAD_COUNT", "1"},
          {"OCL_ICD_VENDORS", "pocl.icd"}};
}

/// The index of the one that it slows.
inline std::size_t slowed_device() {
  const std::string first = polyglow_json({"devices"}, slow_layer("1 0"))[0]["name"];
  return first.starts_with("basic") || first.starts_with("cpu-minimal") ? 0 : 1;
}

}  // namespace polyglow
