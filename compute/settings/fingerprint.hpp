#pragma once

#include <array>
#include <string>
#include <string_view>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// The settings that every fingerprint lists, in the order that fingerprints and the attributes of
/// checkpoints have always had. A new setting does not go here.
inline constexpr std::array<std::string_view, 11> first_stored_settings{
    "G",           "softening",  "dt",          "precision",      "solver",
    "accuracy",    "integrator", "block_steps", "step_tolerance", "softening_kernel",
    "self_gravity"};

/// Returns text that differs between parameters that would move the same state differently. Output files
/// store a digest of it, so the text for given parameters must never change. A later setting therefore adds
/// to the text only if it does not have its default value.
std::string fingerprint(const Parameters& parameters);

}  // namespace polyglow
