// The window's colours and spacing.
#pragma once

#include <imgui.h>

namespace polyglow {

namespace colours {
inline constexpr ImU32 panel = IM_COL32(17, 18, 24, 255);
inline constexpr ImU32 bar = IM_COL32(24, 26, 35, 255);
inline constexpr ImU32 card = IM_COL32(26, 29, 39, 255);
inline constexpr ImU32 field = IM_COL32(38, 43, 58, 255);
inline constexpr ImU32 text = IM_COL32(230, 232, 240, 255);
inline constexpr ImU32 faint = IM_COL32(148, 156, 176, 255);
inline constexpr ImU32 accent = IM_COL32(52, 106, 204, 255);
inline constexpr ImU32 blue = IM_COL32(104, 168, 255, 255);
inline constexpr ImU32 amber = IM_COL32(245, 184, 92, 255);
inline constexpr ImU32 green = IM_COL32(96, 208, 160, 255);
inline constexpr ImU32 red = IM_COL32(255, 120, 112, 255);
inline constexpr ImU32 grey = IM_COL32(78, 85, 106, 255);
}  // namespace colours

/// Sets ImGui's style, for text of `scale` times the usual size.
void apply_theme(float scale);

}  // namespace polyglow
