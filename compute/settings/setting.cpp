#include "compute/settings/setting.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace polyglow {
namespace {

/// Writes 1e-5 where fmt writes 1e-05.
std::string bound_text(double bound) {
  std::string text = fmt::format("{}", bound);
  if (const std::size_t at = text.find("e-0"); at != std::string::npos) text.erase(at + 2, 1);
  return text;
}

}  // namespace

bool SettingRange::contains(double value) const {
  return std::isfinite(value) && (excludes_least ? value > least : value >= least) && value <= most;
}

std::string SettingRange::words() const {
  if (std::isinf(least)) return "finite";
  const std::string low = bound_text(least);
  if (std::isinf(most)) return excludes_least ? "above " + low : low + " or more";
  return excludes_least ? fmt::format("above {} and at most {}", low, bound_text(most))
                        : fmt::format("from {} to {}", low, bound_text(most));
}

bool Setting::accepts(const SettingValue& value) const {
  if (const auto* number = std::get_if<double>(&value)) return range.contains(*number);
  if (const auto* choice = std::get_if<ChoiceIndex>(&value)) return choice->index < choices.size();
  const auto* by_type = std::get_if<TypeSoftenings>(&value);
  return by_type == nullptr || std::ranges::all_of(*by_type, [&](const std::optional<double>& number) {
           return !number || range.contains(*number);
         });
}

std::string Setting::default_words() const {
  if (!fallback.empty()) return std::string(fallback);
  const SettingValue value = default_value();
  if (const auto* number = std::get_if<double>(&value)) return bound_text(*number);
  if (const auto* choice = std::get_if<ChoiceIndex>(&value)) return std::string(choices.at(choice->index));
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "on" : "off";
  return "none";
}

}  // namespace polyglow
