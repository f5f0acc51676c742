#include "compute/model/file_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compute/model/input_error.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

const OtherFields& FileFields::all() const {
  const std::scoped_lock lock(mutex_);
  return fields_ ? *fields_ : fields_.emplace(read_());
}

std::vector<std::string> FileFields::names() const {
  std::vector<std::string> found;
  for (const auto& [name, field] : all().all()) {
    if (field.texts.empty() &&
        std::ranges::any_of(field.reals, [](double value) { return std::isfinite(value); }))
      found.push_back(name);
  }
  return found;
}

std::shared_ptr<const FieldValues> FileFields::values(const std::string& name) const {
  if (const std::vector<std::string> known = names(); std::ranges::count(known, name) == 0)
    throw InputError(
        fmt::format("the input has no field '{}'; it has {}", name,
                    known.empty() ? "no other numbers" : fmt::format("{}", fmt::join(known, ", "))));
  const OtherField& field = all().all().at(name);
  const std::size_t count = field.reals.size() / field.width;
  const auto value_of = [&](std::size_t row) {
    const double* own = &field.reals[row * field.width];
    const double value = field.width == 3 ? std::hypot(own[0], own[1], own[2]) : own[0];
    return std::isfinite(value) ? value : NAN;
  };
  FieldValues found{name, std::vector<float>(count)};
  found.extremes = {reduce_rows(
                        count, HUGE_VAL, [](double a, double b) { return std::fmin(a, b); }, value_of),
                    reduce_rows(
                        count, -HUGE_VAL, [](double a, double b) { return std::fmax(a, b); }, value_of)};
  if (const double largest = std::max(-found.extremes.x, found.extremes.y); std::isnormal(largest))
    found.unit = std::ldexp(1.0, std::ilogb(largest) - 60);
  for_each_row(count,
               [&](std::size_t row) { found.values[row] = static_cast<float>(value_of(row) / found.unit); });
  std::vector<double> sample;
  for (const std::size_t row : spread_indices(count, 1U << 18U)) {
    if (!std::isnan(found.values[row])) sample.push_back(value_of(row));
  }
  found.usual = {quantile(sample, 0.01), quantile(sample, 0.99)};
  if (found.usual.x == found.usual.y && found.extremes.x <= found.extremes.y) found.usual = found.extremes;
  if (found.usual.x == found.usual.y)
    found.usual += glm::dvec2(-1, 1) * (found.usual.x == 0 ? 1 : std::abs(found.usual.x) / 2);
  return std::make_shared<const FieldValues>(std::move(found));
}

}  // namespace polyglow
