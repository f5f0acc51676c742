#include <fmt/format.h>
#include <png.h>

#include "app/io/files/input_file.hpp"
#include "app/io/media/png.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

[[noreturn]] void refuse_png(png_structp /*reader*/, png_const_charp message) {
  throw InputError(fmt::format("it is a damaged PNG ({})", message));
}

void take_bytes(png_structp reader, png_bytep bytes, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(reader));
  if (rest.size() < count) refuse_png(reader, "it ends too soon");
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(bytes), count));
}

struct Decoder {
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&reader, &info, nullptr); }

  png_structp reader =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse_png, [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(reader);
};

}  // namespace

bool is_png(std::string_view bytes) {
  return bytes.starts_with("\x89PNG");
}

PngContents decode_png(std::string_view bytes) {
  constexpr png_uint_32 longest_side = 16384;
  const Decoder decoder;
  const auto& [reader, info] = decoder;
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(reader, &bytes, take_bytes);
  png_set_user_limits(reader, longest_side, longest_side);
  png_read_png(
      reader, info,
      PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_STRIP_16 | PNG_TRANSFORM_STRIP_ALPHA | PNG_TRANSFORM_GRAY_TO_RGB,
      nullptr);

  const std::size_t width = png_get_image_width(reader, info);
  const std::size_t height = png_get_image_height(reader, info);
  PngContents contents{{static_cast<int>(width), static_cast<int>(height), {}}, {}};
  for (const png_byte* row : std::span(png_get_rows(reader, info), height))
    contents.image.pixels.insert(contents.image.pixels.end(), row, row + 3 * width);
  png_textp chunks = nullptr;
  const int count = png_get_text(reader, info, &chunks, nullptr);
  for (const png_text& chunk : std::span(chunks, static_cast<std::size_t>(count)))
    contents.texts.emplace_back(chunk.key, chunk.text);
  return contents;
}

Image read_png(const std::filesystem::path& path) {
  InputFile file(path);
  return decode_png(file.start(file.size())).image;
}

}  // namespace polyglow
