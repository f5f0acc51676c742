#include "compute/model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr std::size_t sample_limit = 65536;

}  // namespace

SharedList::SharedList(std::vector<double> values)
    : values_(std::make_shared<const std::vector<double>>(std::move(values))),
      least_(std::ranges::min(*values_)),
      most_(std::ranges::max(*values_)) {}

bool SharedList::operator==(const SharedList& other) const {
  return values_ == other.values_ || std::ranges::equal(values(), other.values());
}

double round_to_two_digits(double value) {
  const std::string text = fmt::format("{:.1e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

bool same_forces(const Parameters& a, Parameters b) {
  b.time_step = a.time_step;
  b.step_tolerance = a.step_tolerance;
  b.automatic = a.automatic;
  if (a.external_forces.force && b.external_forces.force) b.external_forces.force = a.external_forces.force;
  return a == b;
}

std::optional<double> stated_softening(const Snapshot& snapshot) {
  if (snapshot.softening) return snapshot.softening;
  std::vector<double> known;
  for (const std::size_t i : spread_indices(snapshot.softenings.size(), sample_limit)) {
    if (snapshot.softenings[i] > 0) known.push_back(snapshot.softenings[i]);
  }
  return known.empty() ? std::nullopt : std::optional(quantile(known, 0.5));
}

}  // namespace polyglow
