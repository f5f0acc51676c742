#pragma once

#include <imgui.h>

#include <string>

namespace polyglow {

// These draw text that wraps at the panel's edge. It may come from drivers and users, so it is never taken as
// a format string.
void text(const std::string& content);
void coloured_text(const std::string& content, ImVec4 colour);
void faint_text(const std::string& content);
void warning_text(const std::string& content);
void tooltip(const std::string& content);

/// Draws a faint label with a value beside it.
void labelled_value(const char* label, const std::string& value);
/// Draws a faint label, and a value that starts `column` to the right of it.
void labelled_value_at(const char* label, const std::string& value, float column);

}  // namespace polyglow
