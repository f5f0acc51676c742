// Formats numbers for people to read.
#pragma once

#include <cstdint>
#include <string>

namespace polyglow {

/// Groups the thousands: "60,000".
std::string grouped(std::uint64_t number);
/// Rounds to three significant digits, or to a whole number from 1000 up: "3.41" or "1,204".
std::string three_digits(double value);
/// Uses an SI prefix: "12.3 G".
std::string with_prefix(double value);
/// Uses an SI prefix and a unit: "12.3 GB/s".
std::string with_unit(double value, std::string_view unit);
/// Rounds to four significant digits, with a short exponent: "0.25" or "3e7".
std::string short_number(double value);
/// Returns short_number(), followed by the unit if there is one.
std::string format_quantity(double value, std::string_view unit);
/// Uses binary units: "512 MiB" or "79.2 GiB".
std::string memory_text(double bytes);
/// Uses seconds or milliseconds: "12.3 ms".
std::string duration(double seconds);

}  // namespace polyglow
