#include "app/io/media/png.hpp"

#include <png.h>

#include <memory>

#include "app/io/files/output_file.hpp"

namespace polyglow {
namespace {

[[noreturn]] void fail(png_structp /*writer*/, png_const_charp message) {
  throw std::runtime_error(std::string("cannot encode the picture: ") + message);
}

void append(png_structp writer, png_bytep bytes, std::size_t count) {
  static_cast<OutputFile*>(png_get_io_ptr(writer))->write({reinterpret_cast<const char*>(bytes), count});
}

struct Encoder {
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { png_destroy_write_struct(&writer, &info); }

  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
  png_infop info = png_create_info_struct(writer);
};

void encode(OutputFile& file, const Image& image, PngTexts texts) {
  const Encoder encoder;
  const auto& [writer, info] = encoder;
  if (info == nullptr) throw std::bad_alloc();
  png_set_write_fn(writer, &file, append, [](png_structp) {});
  png_set_IHDR(writer, info, static_cast<png_uint_32>(image.width), static_cast<png_uint_32>(image.height), 8,
               PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // Higher levels are slower, and star fields gain little.
  png_set_compression_level(writer, 3);
  png_set_sRGB(writer, info, PNG_sRGB_INTENT_PERCEPTUAL);
  for (auto& [key, text] : texts) {
    // The plain chunk, which every reader knows, is Latin-1.
    const bool ascii = std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 128; });
    png_text chunk{};
    chunk.compression = ascii ? PNG_TEXT_COMPRESSION_NONE : PNG_ITXT_COMPRESSION_NONE;
    chunk.key = key.data();
    chunk.text = text.data();
    png_set_text(writer, info, &chunk, 1);
  }
  png_write_info(writer, info);
  for (std::size_t row = 0; row < image.pixels.size(); row += 3 * static_cast<std::size_t>(image.width))
    png_write_row(writer, &image.pixels[row]);
  png_write_end(writer, nullptr);
}

}  // namespace

void write_png(const std::filesystem::path& path, const Image& image, const PngTexts& texts) {
  write_together({&path, 1}, [&](OutputFile& file, std::size_t) { encode(file, image, texts); });
}

}  // namespace polyglow
