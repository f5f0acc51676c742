#include "app/ui/capture/screenshots.hpp"

#include <fmt/format.h>

#include "app/io/files/output_file.hpp"
#include "app/io/media/canvas.hpp"
#include "compute/model/is_ready.hpp"
#include "platform/console.hpp"

namespace polyglow {

Image captioned(Image picture, float text_pixels, const std::string& headline,
                std::span<const std::string> details) {
  // The canvas measures its font by the em, which is less than the height of a line.
  const float size = 0.875F * text_pixels;
  const float room = static_cast<float>(picture.width) - 2 * size;
  Canvas caption(picture.width, 0);
  float top = caption.write({size, 0.8F * size}, headline, {1.4F * size}, room) + size / 4;
  for (const std::string& line : details) top = caption.write({size, top}, line, {size, inks::faint}, room);
  caption.grow_to(top + size);
  picture.height += caption.image().height;
  picture.pixels.insert(picture.pixels.end(), caption.image().pixels.begin(), caption.image().pixels.end());
  return picture;
}

std::filesystem::path unused_path(const std::filesystem::path& folder, std::string_view ending,
                                  int first_number) {
  const std::string stamp = time_stamp();
  std::error_code ignored;
  // If the folder cannot be made, writing the file reports that.
  std::filesystem::create_directories(folder, ignored);
  for (int number = first_number;; ++number) {
    std::filesystem::path path = folder / fmt::format("polyglow-{}-{}{}", stamp, number, ending);
    if (!std::filesystem::exists(path, ignored)) return path;
  }
}

void Screenshots::save(Image image, PngTexts texts) {
  std::filesystem::path path = unused_path(folder_, ".png", ++number_);
  writing_.push_back(
      std::async(std::launch::async, [path, image = std::move(image), texts = std::move(texts)] {
        write_png(path, image, texts);
        return path;
      }));
}

bool Screenshots::poll() {
  while (!writing_.empty() && is_ready(writing_.front())) {
    try {
      last_saved_ = writing_.front().get().string();
      messages_.inform("Saved " + last_saved_);
      print_message("saved {}\n", last_saved_);
    } catch (const std::exception& error) {
      messages_.warn(error.what());
    }
    writing_.pop_front();
  }
  return !writing_.empty();
}

}  // namespace polyglow
