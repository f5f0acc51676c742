#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace polyglow {

/// How a buffer gets from OpenCL to OpenGL.
enum class BufferPath : std::uint8_t {
  shared,  ///< Kernels write the GL buffer itself.
  mapped,  ///< Kernels write host memory, which GL uploads.
  staged,  ///< The device copies into pinned host memory, which GL uploads.
};

constexpr std::string_view name_of(BufferPath path) {
  constexpr std::array<std::string_view, 3> names{"shared", "mapped", "staged"};
  return names.at(static_cast<std::size_t>(path));
}

}  // namespace polyglow
