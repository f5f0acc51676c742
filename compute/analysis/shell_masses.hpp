#pragma once

#include <functional>

#include "compute/particles/shard.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

/// What one pass of kernels/analysis/radii.cl is asked, in device units.
struct ShellQuery {
  glm::dvec3 centre{0};
  double scale = 0;  ///< A power of two that turns masses into integers, or 0 to count the particles.
  std::vector<cl_uint> prefixes{};
  cl_uint shift = 0;
  cl_uint component = ANY_COMPONENT;  ///< Only the particles with this Component::index() count.
};

/// What the kernel sum_shells is asked, in device units.
struct ProfileQuery {
  cl_uint component = 0;
  glm::dvec3 centre{0};
  double scale = 0;
  glm::dvec4 motion{0};
  glm::dvec3 axis{0, 0, 1};
  std::vector<float> edges{};
};

/// The integer sums of each shell, end to end. Those of several shards add up.
using ShellSums = std::array<std::int64_t, std::size_t{MOST_SHELLS} * SHELL_QUANTITIES>;

/// A histogram of integer masses for each prefix, end to end. Those of several shards add up.
using ShellMasses = std::array<std::uint64_t, std::size_t{RADIUS_COUNT} * RADIUS_BINS>;

/// Makes those histograms for a shard. The device outlives it.
class ShellHistograms {
 public:
  ShellHistograms(const Device& device, const Shard& state);

  /// Both wait for the result.
  ShellMasses measure(const Shard& state, const ShellQuery& query);
  ShellSums measure(const Shard& state, const ProfileQuery& query);

 private:
  template <typename Result, typename Query, typename... Arguments>
  Result launch(cl::Kernel& kernel, const Shard& state, const Query& query, const Arguments&... arguments);

  const Device& device_;
  cl::Program program_;
  cl::Kernel weigh_shells_;
  cl::Kernel sum_shells_;
  GrowingBuffer list_;  ///< The prefixes or the edges of the last query.
  cl::Buffer histograms_;
};

/// Returns the radii of the smallest spheres about the centre that hold the lagrangian_fractions of the mass,
/// to single precision. `measure` returns the whole system's answer to a query. All is in device units.
std::vector<double> select_radii(glm::dvec3 centre, double total_mass,
                                 const std::function<ShellMasses(const ShellQuery&)>& measure);

}  // namespace polyglow
