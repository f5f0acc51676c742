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

/// Keywords, and their texts in UTF-8.
using PngTexts = std::vector<std::pair<std::string, std::string>>;

void write_png(const std::filesystem::path& path, const Image& image, const PngTexts& texts = {});

}  // namespace polyglow
