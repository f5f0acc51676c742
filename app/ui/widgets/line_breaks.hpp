// Fits text into a width. ImGui's own wrapping would break a number at its decimal point.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace polyglow {

using TextWidth = std::function<float(std::string_view)>;

/// Breaks lines at spaces, but not between a number and the word after it. A word that is wider than a line
/// is broken after a slash, or else between two letters.
std::string with_line_breaks(std::string_view content, float width, const TextWidth& width_of);

/// Returns as much of one line as fits, with an ellipsis if that is not all.
std::string shortened(std::string_view content, float width, const TextWidth& width_of);

}  // namespace polyglow
