// Reads and compares the images that tests render.
#pragma once

#include <png.h>

#include <algorithm>
#include <cstdlib>

#include "app/io/media/png.hpp"

namespace polyglow {

inline Image read_png(const std::string& path) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&header, path.c_str()) == 0)
    throw std::runtime_error("cannot read " + path);
  header.format = PNG_FORMAT_RGB;
  Image image{static_cast<int>(header.width), static_cast<int>(header.height),
              std::vector<std::uint8_t>(std::size_t{3} * header.width * header.height)};
  if (png_image_finish_read(&header, nullptr, image.pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot decode " + path);
  }
  return image;
}

/// Returns the largest difference of any sample in 8-bit levels, or 256 if the sizes differ.
inline int largest_difference(const Image& a, const Image& b) {
  if (a.width != b.width || a.height != b.height) return 256;
  int largest = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i)
    largest = std::max(largest, std::abs(a.pixels[i] - b.pixels[i]));
  return largest;
}

/// Returns the fraction of the samples that are above `level`.
inline double part_above(const Image& image, int level) {
  const auto above =
      std::count_if(image.pixels.begin(), image.pixels.end(), [&](int value) { return value > level; });
  return static_cast<double>(above) / static_cast<double>(image.pixels.size());
}

}  // namespace polyglow
