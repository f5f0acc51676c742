#include "compute/model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compute/model/run/digest.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr std::size_t sample_limit = 65536;

}  // namespace

SharedList::SharedList(std::vector<double> values, const Slice& slice)
    : values_(std::make_shared<const std::vector<double>>(std::move(values))),
      least_(slice.ranks().least(std::ranges::min(*values_))),
      most_(slice.ranks().most(std::ranges::max(*values_))) {
  std::uint64_t index = slice.own().first;
  for (const double value : *values_) digest_ += mix_digest(mix_digest(++index, value), value);
  digest_ = slice.ranks().total(digest_);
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
  if (snapshot.softenings.empty()) return std::nullopt;
  std::vector<double> known =
      snapshot.slice().pick(spread_indices(snapshot.count(), sample_limit),
                            [&](std::size_t row) { return snapshot.softenings[row]; });
  std::erase(known, 0);
  return known.empty() ? std::nullopt : std::optional(quantile(known, 0.5));
}

}  // namespace polyglow
