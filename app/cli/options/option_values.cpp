#include "app/cli/options/option_values.hpp"

#include <charconv>
#include <cmath>

namespace polyglow::option_values {

double real(Text text, Text wanted) {
  const auto value = text.find(',') == Text::npos ? parse_number(text) : std::nullopt;
  if (!value || !std::isfinite(*value)) throw InputError(std::string(wanted));
  return *value;
}

std::string path(Text text) {
  if (text.empty()) throw InputError("a path");
  return std::string(text);
}

GivenTime given_time(Text text) {
  const std::optional<GivenTime> time = parse_time(text);
  return time ? *time : GivenTime{real(text, time_words())};
}

std::vector<GivenTime> given_times(Text text) {
  bool redshifts = false;
  return list(text, ',', "times with commas between, such as 500Myr,2Gyr or z=2,1,0", [&](Text part) {
    const GivenTime time = given_time(part);
    if (time.is_epoch) redshifts = part.find('z') != Text::npos;
    return redshifts && !time.is_epoch && !time.unit ? given_time("z=" + std::string(part)) : time;
  });
}

GivenTime duration(Text text) {
  const GivenTime time = given_time(text);
  if (time.value <= 0 || time.is_epoch) throw InputError("a number above 0");
  return time;
}

double not_negative(Text text) {
  if (real(text) < 0) throw InputError("a number that is not negative");
  return real(text);
}

double between(Text text, double least, double most) {
  const std::string wanted = fmt::format("a number from {} to {}", least, most);
  if (real(text, wanted) < least || real(text) > most) throw InputError(wanted);
  return real(text);
}

std::uint64_t whole(Text text, std::uint64_t least, std::uint64_t most) {
  const std::string wanted = fmt::format("a whole number from {} to {}", least, most);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    const double number = real(text, wanted);
    if (number < 0 || number > 0x1p53 || number != std::trunc(number)) throw InputError(wanted);
    value = static_cast<std::uint64_t>(number);
  }
  if (value < least || value > most) throw InputError(wanted);
  return value;
}

}  // namespace polyglow::option_values
