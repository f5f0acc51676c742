#include "app/io/scene/spectrum_table.hpp"

#include <fmt/format.h>
#include <charconv>
#include <cmath>

#include "app/io/text/fields.hpp"
#include "app/io/text/text_lines.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// A column of the table. The power is the square of a transfer function, times the wave number to this power
/// and to the spectral index.
struct Source {
  std::size_t column = 0;
  std::optional<double> transfer_power{};
};

/// CLASS numbers its columns in a comment, as in "7:d_tot". Its density contrasts are k^2 times CAMB's
/// functions.
std::optional<Source> named_by_class(std::string_view comment) {
  for (const auto& [name, power] : {std::pair{":d_m ", -4.0}, {":d_tot ", -4.0}, {":-T_tot/k2 ", 0.0}}) {
    const std::size_t end = (std::string(comment) + ' ').find(name);
    if (end == std::string::npos) continue;
    const std::size_t start = comment.find_last_not_of("0123456789", end - 1) + 1;
    std::size_t number = 0;
    std::from_chars(comment.data() + start, comment.data() + end, number);
    if (number > 1) return Source{number - 1, power};
  }
  return std::nullopt;
}

/// The seventh of CAMB's columns is the total, however many its version writes after that.
constexpr Source camb_total{6, 0};

std::optional<Source> named_by_camb(std::string_view comment) {
  std::vector<std::string_view> names;
  split_fields(trimmed(comment, "# \t"), ' ', names);
  if (names.size() > camb_total.column && names[0] == "k/h" && names[camb_total.column] == "total")
    return camb_total;
  return std::nullopt;
}

/// What a table without names holds. Versions of CAMB write 7, 13 or 15 columns.
std::optional<Source> implied_by(std::size_t columns) {
  if (columns == 2) return Source{1};
  if (columns == 7 || columns == 13 || columns == 15) return camb_total;
  return std::nullopt;
}

/// Whether a table of two columns holds a transfer function. That is flat for long waves, where a power
/// rises. A power is flat at its peak too, but for short waves it falls faster than 1/k^2, and the function
/// does not.
bool is_transfer_function(std::span<const double> wave_numbers, std::span<const double> values) {
  const auto slope = [&](std::size_t from, std::size_t to) {
    return std::log(values[to] / values[from]) / std::log(wave_numbers[to] / wave_numbers[from]);
  };
  const double last = slope(values.size() - 2, values.size() - 1);
  return slope(0, 1) > -0.5 && slope(0, 1) < 0.05 && last < -1 && (wave_numbers[1] <= 0.003 || last > -2);
}

}  // namespace

SpectrumTable read_spectrum_table(const std::filesystem::path& path, double spectral_index) {
  TextLines lines(path);
  const auto fail = [&](std::string_view fault) {
    throw InputError(fmt::format("line {}: {}", lines.number(), fault));
  };
  std::optional<Source> source;
  std::vector<double> wave_numbers;
  std::vector<double> powers;
  std::vector<std::string_view> fields;
  while (const auto whole = lines.next()) {
    const std::string_view line = trimmed(*whole, " \t");
    if (line.starts_with('#') && !source) source = named_by_class(line);
    if (line.starts_with('#') && !source) source = named_by_camb(line);
    if (line.empty() || line.starts_with('#')) continue;
    split_fields(line, ' ', fields);
    if (fields.size() == 1 || fields.front().ends_with(',')) split_fields(line, ',', fields);
    const std::optional<double> k = parse_number(fields.front());
    if (!k && wave_numbers.empty()) continue;
    if (!source) source = implied_by(fields.size());
    if (!source)
      fail(fmt::format(
          "it has {} columns; give k and the power, or the transfer functions as CAMB or CLASS writes them",
          fields.size()));
    const auto value = source->column < fields.size() ? parse_number(fields[source->column]) : std::nullopt;
    if (!k || !value) fail(fmt::format("columns 1 and {} must be numbers", source->column + 1));
    if (!(*k > (wave_numbers.empty() ? 0 : wave_numbers.back())) || !std::isfinite(*k))
      fail(*k < 0 ? "the wave number is negative; give the values, and not their logarithms"
                  : "the wave numbers must be above 0, and rise");
    const double power = source->transfer_power
                             ? *value * *value * std::pow(*k, spectral_index + *source->transfer_power)
                             : *value;
    if (!(power > 0) || !std::isfinite(power)) fail("the power must be finite, and above 0");
    wave_numbers.push_back(*k);
    powers.push_back(power);
  }
  if (wave_numbers.empty()) throw InputError("it has no rows of numbers with spaces or commas between them");
  if (wave_numbers.front() > 0.01 || wave_numbers.back() < 1)
    throw InputError("its wave numbers must go at least from 0.01 to 1 h/Mpc");
  if (source.value().transfer_power) return {{wave_numbers, powers}, false};
  if (!is_transfer_function(wave_numbers, powers)) return {{wave_numbers, powers}, true};
  for (std::size_t row = 0; row < powers.size(); ++row)
    powers[row] *= powers[row] * std::pow(wave_numbers[row], spectral_index);
  return {{wave_numbers, powers}, false};
}

}  // namespace polyglow
