// Reads and compares the images that tests render.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "app/io/media/png.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {

/// Returns the text of a PNG's chunk, or an empty string.
inline std::string png_chunk(const std::string& path, const std::string& key) {
  const PngTexts texts = decode_png(contents(path)).texts;
  const auto found = std::ranges::find(texts, key, &PngTexts::value_type::first);
  return found == texts.end() ? "" : found->second;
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
