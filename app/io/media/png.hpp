#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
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

struct PngContents {
  Image image;
  PngTexts texts;
};

bool is_png(std::string_view bytes);
/// Throws InputError if the bytes are not a whole PNG.
PngContents decode_png(std::string_view bytes);
/// Throws InputError if the file is not a whole PNG.
Image read_png(const std::filesystem::path& path);

}  // namespace polyglow
