#pragma once

#include <string_view>

namespace polyglow {

/// Whether the tests are built with a sanitizer. A long test then takes a smaller case than it does in other
/// builds.
inline constexpr bool sanitized = !std::string_view(POLYGLOW_SANITIZE).empty();

}  // namespace polyglow
