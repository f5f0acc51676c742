// The rows of a panel. Each has a label, and a control with a tooltip and a name for scripts. The functions
// return whether the user changed the value.
#pragma once

#include <span>

#include "app/ui/widgets/text.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// The width of the column of labels, in heights of text.
inline constexpr float label_column = 7.6F;

struct Row {
  std::string name;
  const char* label;
  const char* tooltip;
};

/// Starts a row, and makes the next control fill the rest of it.
void row_label(const Interface& ui, const char* label);

bool check_box(Interface& ui, const Row& row, bool& value);
bool slider(Interface& ui, const Row& row, double& value, glm::dvec2 range, const char* format,
            ImGuiSliderFlags flags = 0);
/// Draws the slider with no label, in the width that was set for the next item.
bool bare_slider(Interface& ui, const Row& row, double& value, glm::dvec2 range, const char* format,
                 ImGuiSliderFlags flags = 0);
/// Reserves an area that the caller draws in, and returns whether it was clicked.
bool clickable_area(Interface& ui, const std::string& name, glm::vec2 size, const char* tooltip = nullptr);
/// Draws a drop-down list, with no column for an empty label. Scripts know an item by the row's name, a space
/// and the item.
bool combo(Interface& ui, const Row& row, std::size_t& chosen, std::span<const std::string_view> items);
/// Draws fields side by side. A number takes effect when the user leaves its field or presses Enter, and only
/// if it is finite.
bool number_fields(Interface& ui, const Row& row, std::span<double> values);
bool number_field(Interface& ui, const Row& row, double& value);
/// Draws a field for a line of text, which shows `hint` while it is empty. The text takes effect as a number
/// does.
bool text_field(Interface& ui, const Row& row, std::string& value, const std::string& hint = {});
/// Draws a square that opens a colour picker. The colour is in linear RGB.
bool colour_square(Interface& ui, const Row& row, glm::vec3& colour);
/// Draws a heading that folds, and returns whether it is open.
bool fold(Interface& ui, const Row& row, bool starts_open = false);
/// Draws a drop-down list of any texts. Scripts know an item by the row's name, a space and the item.
bool text_combo(Interface& ui, const Row& row, std::size_t& chosen, std::span<const std::string> items);

/// Draws fields for a width and a height, and a list of common sizes.
bool size_fields(Interface& ui, const Row& row, int& width, int& height);

/// Draws a line to click. Its label may be any text, since ImGui does not parse it. The label keeps out of
/// the last `reserved` of the width.
bool list_item(Interface& ui, const std::string& name, const std::string& content, bool selected,
               const char* tooltip = nullptr, float reserved = 0);

/// Draws a small heading within a tab.
void section(const char* title);
/// A negative fraction means that the progress is not known, and shows a moving block.
void progress_bar(double fraction, const std::string& content, float width = -1);

/// Returns an area of that size, as near to the middle of `room` as the window allows.
Area centred_in(Area room, glm::dvec2 size);

/// Converts linear RGB to ImGui's sRGB.
ImVec4 display_colour(glm::vec3 linear);

}  // namespace polyglow
