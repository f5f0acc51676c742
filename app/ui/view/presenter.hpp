#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "app/io/media/png.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/view/picture_pane.hpp"

namespace polyglow {

/// Draws the picture and the panels together, into the window or into an image. Only the main thread calls
/// it, and everything that its constructor is given outlives it.
class Presenter {
 public:
  Presenter(const Window& window, Interface& ui, const PicturePane& pane, Panels& panels,
            const Settings& settings)
      : window_(window), ui_(ui), pane_(pane), panels_(panels), settings_(settings) {}

  /// Redraws the window.
  void present(const ViewContext& context);
  /// Lets the controls respond to the input, and gives OpenGL no work. It counts as a redraw, but not as a
  /// swap.
  void take_input_only(const ViewContext& context);
  /// Redraws the window with nothing but the question whether to run an input's code. Returns the answer,
  /// once the user has pressed a button.
  std::optional<bool> present_trust_question(const std::string& input, const std::string& code);
  /// Returns the window as it would look with that many pixels, with text that is sharp at that size.
  Image draw_image(const ViewContext& context, glm::ivec2 pixels);
  /// Returns the size in pixels that the picture has within such an image.
  [[nodiscard]] glm::ivec2 picture_size_in_image(const ViewContext& context, glm::ivec2 pixels) const;

  [[nodiscard]] std::uint64_t redraws() const { return redraws_; }
  [[nodiscard]] std::uint64_t swaps() const { return swaps_; }

 private:
  void begin_redraw();
  void end_redraw();
  void draw(const ViewContext& context, glm::dvec2 window, glm::ivec2 pixels, const Surface* target);
  [[nodiscard]] double image_scale(glm::ivec2 pixels) const;

  const Window& window_;
  Interface& ui_;
  const PicturePane& pane_;
  Panels& panels_;
  const Settings& settings_;
  std::uint64_t redraws_ = 0;
  std::uint64_t swaps_ = 0;
};

}  // namespace polyglow
