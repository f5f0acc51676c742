// Turns the engine's exceptions and messages into those of the public header.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "app/engine/failure.hpp"
#include "app/library/polyglow.hpp"
#include "compute/device/opencl.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {

/// The library's spelling of one reference. An option that the library lacks keeps its flag.
inline std::string as_public_name(const OptionReference& reference) {
  const auto [kind, key, value] = reference;
  if (kind == OptionReference::Kind::command) return key == "devices" ? "list_devices()" : as_flag(reference);
  constexpr std::array<std::string_view, 9> other_members{"devices",  "shares",    "count", "seed", "trust",
                                                          "isolated", "overwrite", "bins",  "edges"};
  const Setting* setting = find_setting(key);
  if (setting == nullptr && std::ranges::count(other_members, key) == 0) return as_flag(reference);
  const std::string_view name = setting != nullptr ? setting->keyword : key;
  if (kind == OptionReference::Kind::switch_on) return fmt::format("set {}", name);
  if (value.empty()) return std::string(name);
  if (key == "precision") return value == "single" ? "Precision::fp32" : "Precision::fp64";
  if (key == "solver") return fmt::format("Solver::{}", value);
  if (key == "integrator") return fmt::format("Integrator::{}", value);
  return fmt::format("{} = {}", name, value);
}

inline std::string spell_for_library(std::string_view message) {
  return spell_options(message, as_public_name);
}

/// Rethrows the exception that is being handled as one of the library's. Only a fault of a device or its
/// driver becomes a DeviceError. A failure of no known kind becomes a plain Error, and std::bad_alloc passes
/// through.
[[noreturn]] inline void throw_public_error() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const v1::Error&) {
    throw;
  } catch (const InputError& error) {
    throw v1::InputError(spell_for_library(error.what()));
  } catch (const NotFinite& error) {
    throw v1::NotFiniteError(spell_for_library(error.what()));
  } catch (const Inaccurate& error) {
    throw v1::AccuracyError(spell_for_library(error.what()));
  } catch (const DeviceFault& error) {
    throw v1::DeviceError(spell_for_library(error.what()));
  } catch (const cl::Error& error) {
    throw v1::DeviceError(spell_for_library(describe(error)));
  } catch (const std::exception& error) {
    throw v1::Error(spell_for_library(error.what()));
  }
}

/// Runs the work, and rethrows its exceptions as those of the public header.
template <typename Work>
auto translated(const Work& work) try {
  return work();
} catch (const std::exception&) {
  throw_public_error();
}

}  // namespace polyglow
