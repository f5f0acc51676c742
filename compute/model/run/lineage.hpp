// A run's lineage tells its files from those of another run.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compute/model/particles.hpp"

namespace polyglow {

struct Snapshot;

/// A stretch of a run that follows from one state under one set of parameters.
struct RunSegment {
  std::uint64_t first_step = 0;
  std::uint64_t input = 0;       ///< A digest of the particles there, and of the physics that came with them.
  std::uint64_t parameters = 0;  ///< A digest of the parameters that the segment started with.

  bool operator==(const RunSegment&) const = default;
};

/// The segments that led to a state, oldest first. Resuming a checkpoint unchanged adds none. It depends on
/// no clock or random number, so the same command gives the same lineage.
using Lineage = std::vector<RunSegment>;

inline constexpr std::uint64_t every_step = UINT64_MAX;

/// Returns the last step that two runs have in common: `every_step` if they are the same run, and nothing if
/// they did not even start alike.
std::optional<std::uint64_t> last_common_step(const Lineage& a, const Lineage& b);

/// Computes RunSegment::input.
std::uint64_t input_digest(const Snapshot& input, std::string_view physics);

}  // namespace polyglow
