#include "app/ui/widgets/message_box.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"

namespace polyglow {
namespace {

/// Draws a progress bar with a button beside it, and returns whether the button was pressed.
bool bar_with_button(Interface& ui, double fraction, const std::string& content, const char* name,
                     const char* label, const char* tooltip) {
  progress_bar(fraction, content, -4.8F * ui.em());
  ImGui::SameLine();
  return ui.button(name, label, tooltip);
}

}  // namespace

void draw_messages(const ViewContext& context, Area room) {
  InputOpening& opening = context.opening;
  const Messages& messages = context.messages;
  Interface& ui = context.ui;
  const FrameCapture& frame_capture = context.frame_capture;
  const bool failed = !opening.failure().empty() || !messages.error().empty();
  if (opening.name().empty() && !frame_capture.recording() && !failed && messages.notice().empty() &&
      context.frame && context.compiling_for.empty())
    return;
  // With no picture yet, the box is all there is to see, so it goes in the middle.
  const glm::vec2 foot = room.corner + room.size * glm::dvec2(0.5, context.frame ? 1 : 0.5);
  ImGui::SetNextWindowPos({foot.x, foot.y - (context.frame ? 4.4F * ui.em() : 0)}, ImGuiCond_Always,
                          {0.5F, context.frame ? 1 : 0.5F});
  ImGui::SetNextWindowSize({std::min(30 * ui.em(), static_cast<float>(room.size.x)), 0});
  ui.begin_window("messages", {}, ImGuiWindowFlags_NoFocusOnAppearing);
  if (!opening.name().empty()) {
    if (bar_with_button(ui, opening.progress(), "Opening " + opening.name(), "cancel opening", "Cancel",
                        "The present run goes on"))
      opening.cancel();
  } else if (!context.compiling_for.empty()) {
    progress_bar(-1, "Compiling kernels");
    faint_text(fmt::format(
        "The driver is compiling kernels for {}. They are then cached, so later launches are quick.",
        context.compiling_for));
  } else if (!context.frame) {
    progress_bar(-1, "Starting the workers");
  }
  if (frame_capture.recording()) {
    const double done =
        static_cast<double>(frame_capture.frames_done()) / static_cast<double>(frame_capture.frames());
    const std::string left =
        done > 0 ? fmt::format(", {:.0f} s left", frame_capture.seconds() * (1 / done - 1)) : "";
    if (bar_with_button(
            ui, done,
            fmt::format("Frame {} of {}{}", frame_capture.frames_done() + 1, frame_capture.frames(), left),
            "stop recording", "Stop", "The frames so far are kept"))
      context.frame_capture.stop();
  }
  for (const std::string& error : {opening.failure(), messages.error()}) {
    if (!error.empty()) warning_text(error);
  }
  if (!messages.notice().empty()) text(messages.notice());
  if (failed && ui.button("dismiss", "OK", "Or press Esc"))
    context.choices.commands.push_back(UserCommand::dismiss);
  ui.end_window();
}

}  // namespace polyglow
