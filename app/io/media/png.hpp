#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace polyglow {

/// The pixels are sRGB, with three bytes each, and the top row comes first.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

/// The text chunks of a PNG, each as a keyword and its text in UTF-8.
using PngTexts = std::vector<std::pair<std::string, std::string>>;

void write_png(const std::filesystem::path& path, const Image& image, const PngTexts& texts = {});

}  // namespace polyglow
