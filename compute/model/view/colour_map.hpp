#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <string_view>

namespace polyglow {

/// Each of these maps grows evenly in perceived lightness.
enum class ColourMap : std::uint8_t { viridis, plasma, inferno, magma, cividis };
inline constexpr std::array<std::string_view, 5> colour_map_names{"viridis", "plasma", "inferno", "magma",
                                                                  "cividis"};

/// Returns evenly spaced colours of the map, in sRGB from 0 to 1.
std::array<glm::vec3, 17> colours_of(ColourMap map);
/// Interpolates the map at a place from 0 to 1.
glm::vec3 colour_at(ColourMap map, float place);

/// Converts a colour that is written as 0xrrggbb.
constexpr glm::vec3 srgb_of(std::uint32_t code) {
  return glm::vec3(code >> 16U, (code >> 8U) & 255U, code & 255U) / 255.0F;
}

}  // namespace polyglow
