// Numbers as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace polyglow {

/// "60,000"
std::string grouped(std::uint64_t number);
/// "3.41", or "1,204"
std::string three_digits(double value);
/// "12.3 G"
std::string with_prefix(double value);
/// "12.3 GB/s"
std::string with_unit(double value, std::string_view unit);
/// "0.25", or "3e7"
std::string short_number(double value);
/// The same, with any unit after it.
std::string quantity_words(double value, std::string_view unit);
/// "12.3 ms"
std::string duration(double seconds);

}  // namespace polyglow
