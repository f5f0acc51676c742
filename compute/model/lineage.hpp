// What tells one run's files from another's.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compute/model/particles.hpp"

namespace polyglow {

/// A stretch of a run that follows from one state under one set of parameters.
struct RunSegment {
  std::uint64_t first_step = 0;
  std::uint64_t input = 0;       ///< A digest of the particles there, and of the physics that came with them.
  std::uint64_t parameters = 0;  ///< A digest of those that it started with.

  bool operator==(const RunSegment&) const = default;
};

/// The segments that led to a state, oldest first. A checkpoint that goes on unchanged adds none. No time or
/// chance goes into it, so the same command gives the same lineage.
using Lineage = std::vector<RunSegment>;

inline constexpr std::uint64_t every_step = UINT64_MAX;

/// The last step that two runs have in common: `every_step` if they are the same run, and nothing if they did
/// not even start alike.
std::optional<std::uint64_t> last_common_step(const Lineage& a, const Lineage& b);

/// For RunSegment::input.
std::uint64_t input_digest(const Particles& particles, std::string_view physics);

}  // namespace polyglow
