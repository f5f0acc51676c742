#include "compute/model/view/colour_map.hpp"

#include <algorithm>
#include <glm/common.hpp>

namespace polyglow {
namespace {

/// Samples of the maps of Stefan van der Walt, Nathaniel Smith and Eric Firing (CC0), and of cividis by Jamie
/// Nunez, Christopher Anderton and Ryan Renslow.
constexpr std::array<std::array<std::uint32_t, 17>, colour_map_names.size()> map_samples{{
    {0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c, 0x1fa088,
     0x28ae80, 0x3fbc73, 0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725},
    {0x0d0887, 0x310597, 0x4c02a1, 0x6600a7, 0x7e03a8, 0x9511a1, 0xaa2395, 0xbc3587, 0xcc4778, 0xda5a6a,
     0xe66c5c, 0xf0804e, 0xf89540, 0xfdac33, 0xfdc527, 0xf8df25, 0xf0f921},
    {0x000004, 0x0b0724, 0x210c4a, 0x3d0965, 0x57106e, 0x71196e, 0x8a226a, 0xa32c61, 0xbc3754, 0xd24644,
     0xe45a31, 0xf1731d, 0xf98e09, 0xfcac11, 0xf9cb35, 0xf2ea69, 0xfcffa4},
    {0x000004, 0x0a0822, 0x1d1147, 0x36106b, 0x51127c, 0x6a1c81, 0x832681, 0x9c2e7f, 0xb73779, 0xd0416f,
     0xe75263, 0xf56b5c, 0xfc8961, 0xfea772, 0xfec488, 0xfde2a3, 0xfcfdbf},
    {0x00224e, 0x002e6a, 0x1a386f, 0x32436d, 0x434e6c, 0x535a6d, 0x61656f, 0x6f7073, 0x7d7c78, 0x8c8878,
     0x9b9476, 0xaba072, 0xbcae6c, 0xcdbb63, 0xdec958, 0xf0d846, 0xfee838},
}};

}  // namespace

std::array<glm::vec3, 17> colours_of(ColourMap map) {
  std::array<glm::vec3, 17> colours{};
  std::ranges::transform(map_samples.at(static_cast<std::size_t>(map)), colours.begin(), srgb_of);
  return colours;
}

glm::vec3 colour_at(ColourMap map, float place) {
  const auto colours = colours_of(map);
  const float along = std::clamp(place, 0.0F, 1.0F) * (colours.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(along), colours.size() - 2);
  return glm::mix(colours.at(below), colours.at(below + 1), along - static_cast<float>(below));
}

}  // namespace polyglow
