// Rows of a panel: a label, and a control with a name for scripts and a tooltip. Each returns whether it
// changed.
#pragma once

#include <span>

#include "app/ui/window/interface.hpp"

namespace polyglow {

/// In heights of text.
inline constexpr float label_column = 6.9F;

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
/// Its items are named for the row and themselves.
bool combo(Interface& ui, const Row& row, std::size_t& chosen, std::span<const std::string_view> items);
/// Fields side by side. A number counts once its field is left, or with Enter, and only if it is finite.
bool number_fields(Interface& ui, const Row& row, std::span<double> values);
bool number_field(Interface& ui, const Row& row, double& value);
/// Two fields, and a list of the usual sizes.
bool size_fields(Interface& ui, const Row& row, int& width, int& height);

/// A line to click, whose words may be any text.
bool list_item(Interface& ui, const std::string& name, const std::string& words, bool selected,
               const char* tooltip = nullptr);

/// A small heading within a tab.
void section(const char* title);
/// A fraction below 0 makes it sweep.
void progress_bar(double fraction, const std::string& words, float width = -1);

/// As near to the middle of the room as the window allows.
Area centred_in(Area room, glm::dvec2 size);

/// From linear RGB.
ImVec4 on_screen(glm::vec3 linear);

}  // namespace polyglow
