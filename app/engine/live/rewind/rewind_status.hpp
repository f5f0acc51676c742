#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "app/engine/run/saved_state.hpp"

namespace polyglow {

/// What a window shows of a run's kept states.
struct RewindStatus {
  std::vector<std::uint64_t> steps{};    ///< Those of the kept states.
  std::vector<std::uint64_t> changes{};  ///< The steps at which the physics were changed.
  std::uint64_t end = 0;                 ///< The furthest step of this branch.
  std::optional<std::uint64_t> goal{};   ///< The step that the run is on its way to.
  std::size_t undoable = 0;
  std::size_t bytes = 0;
  std::size_t budget = 0;
  double keeping_seconds = 0;                    ///< All the time that keeping states has taken.
  std::shared_ptr<const SavedState> furthest{};  ///< While the run is rewound, it is the state at the end.

  bool operator==(const RewindStatus&) const = default;
};

}  // namespace polyglow
