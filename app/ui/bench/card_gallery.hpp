#pragma once

#include "app/bench/results/history.hpp"
#include "app/ui/widgets/texture.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// The cards of one benchmark, as thumbnails. A click enlarges one.
class CardGallery {
 public:
  explicit CardGallery(const PastResults& past);

  /// Returns whether a thumbnail in view has still to be loaded. One is loaded in each frame.
  bool draw_thumbnails(Interface& ui);
  [[nodiscard]] bool enlarged() const { return !enlarged_.empty(); }
  /// Fills the rest of the panel with the enlarged card.
  void draw_enlarged(Interface& ui);
  void close_enlarged() { enlarged_ = {}; }

 private:
  struct Card {
    std::filesystem::path file;
    std::optional<Texture> thumbnail{};  ///< It is an empty texture if the file cannot be read.
  };

  std::vector<Card> cards_;
  Texture enlarged_;
};

}  // namespace polyglow
