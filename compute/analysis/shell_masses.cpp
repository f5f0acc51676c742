#include "compute/analysis/shell_masses.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "compute/model/physics/diagnostics.hpp"

namespace polyglow {

static_assert(lagrangian_fractions.size() == RADIUS_COUNT && RADIUS_BINS == 256);

ShellHistograms::ShellHistograms(const Device& device, const Shard& state)
    : device_(device),
      program_(device.build("radii.cl", state.precision(), extended_define(state.extended()))),
      weigh_shells_(program_, "weigh_shells"),
      sum_shells_(program_, "sum_shells"),
      histograms_(device.allocate(std::max(sizeof(ShellMasses), sizeof(ShellSums)))) {}

template <typename Result, typename Query, typename... Arguments>
Result ShellHistograms::launch(cl::Kernel& kernel, const Shard& state, const Query& query,
                               const Arguments&... arguments) {
  device_.fill(histograms_, cl_uint{0}, 0, sizeof(Result));
  const std::size_t group = 128;
  const Precision precision = state.precision();
  const glm::dvec4 centre(query.centre, 0);
  const glm::dvec4 nearest = precision == Precision::fp64 ? centre : glm::dvec4(glm::vec4(centre));
  device_.launch(kernel, {.width = divide_up(state.count(), 8192) * group, .group = group},
                 state[Column::position], state[Column::position_residue], state[Column::label],
                 state.count(), query.component, Real4{nearest, precision},
                 Real4{centre - nearest, precision}, Real{query.scale, precision}, arguments..., histograms_);
  return device_.read<Result>(histograms_, 0);
}

ShellMasses ShellHistograms::measure(const Shard& state, const ShellQuery& query) {
  return launch<ShellMasses>(weigh_shells_, state, query, list_.write(device_, std::span(query.prefixes)),
                             query.prefixes.size(), query.shift);
}

ShellSums ShellHistograms::measure(const Shard& state, const ProfileQuery& query) {
  return launch<ShellSums>(sum_shells_, state, query, state[Column::velocity],
                           Real4{query.motion, state.precision()}, Real4{{query.axis, 0}, state.precision()},
                           list_.write(device_, std::span(query.edges)), query.edges.size());
}

std::vector<double> select_radii(glm::dvec3 centre, double total_mass,
                                 const std::function<ShellMasses(const ShellQuery&)>& measure) {
  // Every key starts with the empty prefix, so the first histogram serves all the fractions.
  ShellQuery query{centre, total_mass > 0 ? std::ldexp(1.0, 60 - std::ilogb(total_mass)) : 0, {0}, 24};
  ShellMasses masses = measure(query);
  const auto whole = static_cast<double>(std::reduce(masses.begin(), masses.end()));
  // Each fraction's key is found from its first digit on, with the mass that it still lacks below those
  // digits.
  std::array<std::uint64_t, RADIUS_COUNT> lacking{};
  for (std::size_t k = 0; k < lacking.size(); ++k)
    lacking.at(k) = static_cast<std::uint64_t>(std::ceil((lagrangian_fractions.at(k) - 1e-12) * whole));
  std::vector<cl_uint> keys(RADIUS_COUNT);
  for (;; masses = measure(query)) {
    for (std::size_t k = 0; k < keys.size(); ++k) {
      const auto bins = std::span(masses).subspan(k % query.prefixes.size() * RADIUS_BINS, RADIUS_BINS);
      cl_uint digit = 0;
      for (; digit + 1 < RADIUS_BINS && bins[digit] < lacking.at(k); ++digit) lacking.at(k) -= bins[digit];
      keys[k] = keys[k] * RADIUS_BINS + digit;
    }
    if (query.shift == 0) break;
    query.prefixes = keys;
    query.shift -= 8;
  }
  std::vector<double> radii;
  radii.reserve(keys.size());
  for (const cl_uint key : keys) radii.push_back(std::sqrt(static_cast<double>(std::bit_cast<float>(key))));
  return radii;
}

}  // namespace polyglow
