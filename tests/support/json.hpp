// Runs the program for its JSON output, and makes environments that imitate other drivers and machines.
#pragma once

#include "app/io/reports/json.hpp"

#include "tests/support/process.hpp"

namespace polyglow {

/// Runs the program with --json and parses what it prints. Throws if the program fails.
inline Json polyglow_json(const Arguments& arguments, const Environment& environment = {}) {
  const Exit exit = run_polyglow(arguments + Arguments{"--json"}, environment);
  if (exit.status != 0)
    throw std::runtime_error("exit status " + std::to_string(exit.status) + ": " + exit.err);
  return Json::parse(exit.out);
}

inline Environment sharing_layer(const std::string& mode = "") {
  return {{"OPENCL_LAYERS", built("libsharing_layer.so")}, {"SHARING_LAYER", mode}};
}

/// Adds the layer that injects faults, above any other layer. helpers/fault_layer.cpp describes `rule`.
inline Environment fault_layer(const std::string& rule, Environment environment = {}) {
  std::string& layers = environment["OPENCL_LAYERS"];
  layers += (layers.empty() ? "" : ":") + built("libfault_layer.so");
  environment["FAULT_LAYER"] = rule;
  return environment;
}

inline std::filesystem::path driver_file(const std::string& name) {
  const char* folder = std::getenv("OPENCL_VENDOR_PATH");
  return std::filesystem::path(folder != nullptr ? folder : "/etc/OpenCL/vendors") / (name + ".icd");
}

/// Returns a folder that registers only PoCL. Khronos's loader needs OCL_ICD_VENDORS to name a folder.
inline std::string pocl_alone() {
  static const Scratch scratch;
  std::filesystem::copy(driver_file("pocl"), scratch / "pocl.icd",
                        std::filesystem::copy_options::skip_existing);
  return scratch / "";
}

/// Presents PoCL's devices as the GPUs of a driver that helpers/disguise_layer.cpp can imitate.
inline Environment disguised(const std::string& driver, int devices) {
  std::string names = "pthread";
  for (int more = 1; more < devices; ++more) names += " pthread";
  return {{"OPENCL_LAYERS", built("libdisguise_layer.so")},
          {"DISGUISE_LAYER", driver},
          {"POCL_DEVICES", names},
          {"OCL_ICD_VENDORS", pocl_alone()}};
}

/// Imitates two GPUs that differ only in their UUIDs.
inline Environment twin_gpus() {
  return disguised("twins", 2);
}

/// Adds one of the helper libraries to the environment as LD_PRELOAD.
inline Environment preloading(const std::string& helper, Environment environment) {
  environment["LD_PRELOAD"] = built("lib" + helper + ".so");
  environment["ASAN_OPTIONS"] = "verify_asan_link_order=0";
  return environment;
}

/// Registers only the named drivers, in a folder of `scratch` that replaces that of any earlier call.
inline Environment with_drivers(const Scratch& scratch, const std::vector<std::string>& drivers) {
  const std::filesystem::path folder = scratch / "vendors";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  for (std::size_t i = 0; i < drivers.size(); ++i)
    std::filesystem::copy(driver_file(drivers[i]), folder / (std::to_string(i) + ".icd"));
  return {{"OCL_ICD_VENDORS", folder}};
}

/// Provides two devices of one core each, and slows one of them. helpers/slow_layer.cpp describes `slowing`.
inline Environment slow_layer(const std::string& slowing) {
  return {{"OPENCL_LAYERS", built("libslow_layer.so")},
          {"SLOW_LAYER", slowing},
          {"POCL_DEVICES", "pthread basic"},
          {"POCL_MAX_PTHREAD_COUNT", "1"},
          {"OCL_ICD_VENDORS", pocl_alone()}};
}

/// Returns the index of the device that slow_layer() slows.
inline std::size_t slowed_device() {
  const std::string first = polyglow_json({"devices"}, slow_layer("1 0"))[0]["name"];
  return first.starts_with("basic") || first.starts_with("cpu-minimal") ? 0 : 1;
}

}  // namespace polyglow
