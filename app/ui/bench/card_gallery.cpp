#include "app/ui/bench/card_gallery.hpp"

#include <algorithm>
#include <utility>

#include "app/ui/widgets/widgets.hpp"

namespace polyglow {
namespace {

/// Averages squares of that many pixels a side, so that a large benchmark's thumbnails take little memory.
Image reduced(const Image& image, int factor) {
  Image result{image.width / factor, image.height / factor, {}};
  for (int y = 0; y < result.height; ++y) {
    for (int sample = 0; sample < 3 * result.width; ++sample) {
      const int first = 3 * factor * (y * image.width + sample / 3) + sample % 3;
      int sum = 0;
      for (int k = 0; k < factor * factor; ++k)
        sum += image.pixels.begin()[first + 3 * (k / factor * image.width + k % factor)];
      result.pixels.push_back(static_cast<std::uint8_t>(sum / (factor * factor)));
    }
  }
  return result;
}

Texture card_texture(const std::filesystem::path& file, int factor) {
  try {
    return Texture(reduced(read_png(file), factor));
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace

CardGallery::CardGallery(const PastResults& past) {
  if (past.folder.empty()) return;
  cards_.push_back({past.folder / "summary.png"});
  for (const StoredCase& result : past.results.cases) cards_.push_back({past.folder / result.screenshot});
  std::error_code absent;
  std::erase_if(cards_,
                [&](const Card& card) { return !std::filesystem::is_regular_file(card.file, absent); });
}

bool CardGallery::draw_thumbnails(Interface& ui) {
  if (cards_.empty()) return false;
  section("Cards");
  const float em = ui.em();
  const float gap = 0.7F * em;
  const float columns = std::max(std::floor(room_across() / (15 * em)), 1.0F);
  const glm::vec2 size = std::floor((room_across() - gap * (columns - 1)) / columns) * glm::vec2(1, 0.5625F);
  bool loaded = false;
  for (Card& card : cards_) {
    if (&card != cards_.data()) ImGui::SameLine(0, gap);
    keep_on_line(size.x);
    const glm::vec2 corner = cursor_place();
    const std::string name = card.file.filename().string();
    if (clickable_area(ui, "card " + name, size + glm::vec2(0, 1.5F * em)))
      enlarged_ = card_texture(card.file, 1);
    if (!ImGui::IsItemVisible()) continue;
    if (!card.thumbnail && !std::exchange(loaded, true)) card.thumbnail = card_texture(card.file, 3);
    fill_box(corner, size, colours::card);
    if (card.thumbnail) card.thumbnail->draw_whole(corner, size);
    ImGui::GetWindowDrawList()->AddRect({corner.x, corner.y}, {corner.x + size.x, corner.y + size.y},
                                        ImGui::IsItemHovered() ? colours::blue : colours::field);
    const FontScope minor = ui.use_font(Font::minor);
    text_at(corner + glm::vec2(0, size.y + em / 5),
            card.thumbnail && card.thumbnail->empty() ? name + " cannot be read" : name, colours::faint,
            size.x);
  }
  return loaded;
}

void CardGallery::draw_enlarged(Interface& ui) {
  const glm::vec2 corner = cursor_place();
  const glm::vec2 size(room_across(), ImGui::GetContentRegionAvail().y);
  const bool clicked = clickable_area(ui, "close card", size, "Click to go back (Esc)");
  // ImGui draws at the end of the frame, so a texture must not be freed in the frame that uses it.
  clicked ? close_enlarged() : enlarged_.draw_whole(corner, size);
}

}  // namespace polyglow
