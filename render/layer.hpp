#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace polyglow {

/// How a worker's layer reaches the compositor.
enum class LayerPath : std::uint8_t {
  texture,   ///< A fenced texture in the compositor's share group.
  readback,  ///< Pixels that are read back asynchronously from another GL device, and uploaded again.
};

constexpr std::string_view name_of(LayerPath path) {
  return path == LayerPath::texture ? "texture" : "readback";
}

/// Layers are RGBA 16-bit floats, bottom row first.
inline constexpr std::size_t layer_pixel_bytes = 8;

/// One worker's light, lent to the compositor until the worker next draws. With no texture and no pixels it
/// is dark.
struct Layer {
  unsigned texture = 0;
  void* fence = nullptr;  ///< The GLsync after which the texture is complete.
  const void* pixels = nullptr;
  double seconds = 0;  ///< The time that the worker's kernels took to draw it.
};

}  // namespace polyglow
