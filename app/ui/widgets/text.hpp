#pragma once

#include <glm/vec2.hpp>
#include <string>
#include <string_view>

#include "app/ui/window/theme.hpp"

namespace polyglow {

// These draw text that wraps at the panel's edge. It may come from drivers and users, so it is never taken as
// a format string.
void text(const std::string& content);
void coloured_text(const std::string& content, ImU32 colour);
void faint_text(const std::string& content);
void warning_text(const std::string& content);
void tooltip(const std::string& content);

/// Draws a faint label with a value beside it.
void labelled_value(const char* label, const std::string& value);
/// Draws a faint label, and a value that starts `column` to the right of it.
void labelled_value_at(const char* label, const std::string& value, float column);

/// Returns the width of one line in the present font.
float text_width(std::string_view content);
/// Draws one line at a place on the screen, shortened to `width`, and does not move the cursor.
void text_at(glm::vec2 corner, const std::string& content, ImU32 colour, float width = 1e9);
/// Does the same for a line that ends at `corner.x`, and returns where it starts.
float text_before(glm::vec2 corner, const std::string& content, ImU32 colour);

/// Starts a new line if the cursor is beside another control, and less than this width is left.
void keep_on_line(float width);

inline glm::vec2 cursor_place() {
  return {ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y};
}
inline float room_across() {
  return ImGui::GetContentRegionAvail().x;
}
/// Fills a rectangle on the screen.
void fill_box(glm::vec2 corner, glm::vec2 size, ImU32 colour, float rounding = 0);

}  // namespace polyglow
