#include "app/ui/view/presenter.hpp"

#include <GLFW/glfw3.h>

#include "app/ui/widgets/trust_question.hpp"

namespace polyglow {
namespace {

/// Binds the target, or the window if there is none, and makes it black.
void clear_target(const Surface* target) {
  if (target != nullptr) {
    target->bind();
  } else {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
  }
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

}  // namespace

void Presenter::present(const ViewContext& context) {
  begin_redraw();
  draw(context, window_.size(), window_.framebuffer_size(), nullptr);
  end_redraw();
}

void Presenter::take_input_only(const ViewContext& context) {
  begin_redraw();
  panels_.draw(context, {});
  ui_.end_frame(false);
  ++redraws_;
}

std::optional<bool> Presenter::present_trust_question(const std::string& input, const std::string& code) {
  begin_redraw();
  const std::optional<bool> answer = draw_trust_question(ui_, input, code, {{0, 0}, window_.size()});
  clear_target(nullptr);
  ui_.end_frame();
  end_redraw();
  return answer;
}

Image Presenter::draw_image(const ViewContext& context, glm::ivec2 pixels) {
  const double scale = image_scale(pixels);
  const glm::dvec2 window = glm::dvec2(pixels) / scale;
  const Surface target(pixels.x, pixels.y, GL_RGBA8);
  // ImGui finds the layout in the first frame, and uses it in the second.
  for (int frame = 0; frame < 2; ++frame) {
    ui_.begin_frame_off_screen(window, scale);
    draw(context, window, pixels, &target);
  }
  return {pixels.x, pixels.y, read_pixels(target)};
}

glm::ivec2 Presenter::picture_size_in_image(const ViewContext& context, glm::ivec2 pixels) const {
  const double scale = image_scale(pixels);
  return glm::max(glm::round(picture_room(context, glm::dvec2(pixels) / scale).size * scale), 1.0);
}

/// Returns an image's pixels for each unit of the window's coordinates.
double Presenter::image_scale(glm::ivec2 pixels) const {
  return static_cast<double>(pixels.y) / window_.size().y;
}

void Presenter::begin_redraw() {
  ui_.set_text_scale(settings_.text_scale);
  ui_.begin_frame();
}

void Presenter::end_redraw() {
  glfwSwapBuffers(window_.handle());
  ++redraws_;
  ++swaps_;
}

/// Draws the panels over the picture, and ends the interface's frame.
void Presenter::draw(const ViewContext& context, glm::dvec2 window, glm::ivec2 pixels,
                     const Surface* target) {
  const Area room = picture_room(context, window);
  panels_.draw(context, pane_.fitted(room));
  const glm::dvec2 scale = glm::dvec2(pixels) / window;
  clear_target(target);
  if (!context.choices.editing)
    pane_.blit(
        {glm::dvec2(room.corner.x, window.y - room.corner.y - room.size.y) * scale, room.size * scale});
  ui_.end_frame();
}

}  // namespace polyglow
