#include "app/ui/widgets/trust_question.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/ui/widgets/widgets.hpp"

namespace polyglow {

std::optional<bool> draw_trust_question(Interface& ui, const std::string& input, const std::string& code,
                                        Area room) {
  ui.begin_window("trust", centred_in(room, glm::dvec2(50, 34) * double{ui.em()}));
  ui.heading("Run this code?");
  text(fmt::format(
      "{} carries a force. That is code, and it could do anything that you can on this computer. Run "
      "it only if you know where it came from.",
      input));
  ImGui::BeginChild("code", {0, -4.2F * ui.em()}, true, ImGuiWindowFlags_NoNav);
  text(code);
  ImGui::EndChild();
  faint_text(fmt::format("{} lines. A yes is remembered for this very code.",
                         std::ranges::count(code, '\n') + (code.ends_with('\n') ? 0 : 1)));
  std::optional<bool> answer;
  if (ui.button("distrust", "Do not open", "Or press Esc")) answer = false;
  ImGui::SameLine();
  if (ui.button("trust", "Trust and run", nullptr)) answer = true;
  ui.end_window();
  return answer;
}

}  // namespace polyglow
