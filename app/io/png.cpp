#include "app/io/png.hpp"

#include <png.h>

#include "app/io/output_file.hpp"

namespace polyglow {

void write_png(const std::filesystem::path& path, const Image& image) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = static_cast<png_uint_32>(image.width);
  header.height = static_cast<png_uint_32>(image.height);
  header.format = PNG_FORMAT_RGB;
  // Noise does not compress, and each row and block has a little overhead.
  png_alloc_size_t size = 2 * image.pixels.size() + 1024;
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode the picture: ") + header.message);
  }
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) { file.write({bytes.data(), size}); });
}

}  // namespace polyglow
