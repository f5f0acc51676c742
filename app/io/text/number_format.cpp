#include "app/io/text/number_format.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace polyglow {

std::string grouped(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string short_number(double value) {
  const std::string text = fmt::format("{:.4g}", value + 0.0);
  const std::size_t mark = text.find('e');
  return mark == std::string::npos
             ? text
             : text.substr(0, mark + 1) + std::to_string(std::stoi(text.substr(mark + 1)));
}

std::string format_quantity(double value, std::string_view unit) {
  return fmt::format("{}{}{}", short_number(value), unit.empty() ? "" : " ", unit);
}

std::string three_digits(double value) {
  return value >= 999.5 ? grouped(static_cast<std::uint64_t>(std::llround(value)))
                        : fmt::format("{:.3g}", value);
}

std::string with_prefix(double value) {
  constexpr std::array prefixes{"", " k", " M", " G", " T", " P"};
  std::size_t power = 0;
  for (; value >= 999.5 && power + 1 < prefixes.size(); ++power) value /= 1000;
  return three_digits(value) + prefixes.at(power);
}

std::string with_unit(double value, std::string_view unit) {
  return fmt::format("{}{}{}", with_prefix(value), value < 999.5 ? " " : "", unit);
}

std::string memory_text(double bytes) {
  if (bytes < 999.5 * 0x1p10) return fmt::format("{:.0f} KiB", bytes / 0x1p10);
  return bytes < 999.5 * 0x1p20 ? three_digits(bytes / 0x1p20) + " MiB"
                                : three_digits(bytes / 0x1p30) + " GiB";
}

std::string duration(double seconds) {
  if (seconds >= 0.9995) return three_digits(seconds) + " s";
  return seconds < 0.001 ? fmt::format("{:.2f} ms", 1000 * seconds) : three_digits(1000 * seconds) + " ms";
}

}  // namespace polyglow
