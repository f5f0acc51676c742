#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace polyglow {

/// sRGB, three bytes a pixel, top row first.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace polyglow
