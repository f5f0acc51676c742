#include "app/ui/widgets/spectrum_plot.hpp"

#include <fmt/format.h>
#include <cmath>

#include "app/ui/widgets/text.hpp"

namespace polyglow {
namespace {

/// Logarithmic axes, with the wave number across and the power up. Both are in the units of the labels.
struct Axes {
  glm::vec2 corner{0};  ///< The top left, on the screen.
  glm::vec2 size{0};
  glm::dvec2 least{0};
  glm::dvec2 most{0};

  [[nodiscard]] ImVec2 place_of(glm::dvec2 point) const {
    const glm::vec2 part(glm::log(glm::max(point, 1e-3 * least) / least) / glm::log(most / least));
    return {corner.x + part.x * size.x, corner.y + (1 - part.y) * size.y};
  }
};

/// Draws a line and a label at each power of ten. Along a short axis, there are more between them.
void draw_grid(const Axes& axes, int axis, float em) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const double decades = std::log10(axes.most[axis] / axes.least[axis]);
  const int stride = 1 + static_cast<int>(decades / 7);
  for (auto power = static_cast<int>(std::floor(std::log10(axes.least[axis])));
       std::pow(10, power) < axes.most[axis]; power += stride) {
    for (const double digit : {1, 3}) {
      glm::dvec2 from = axes.least;
      glm::dvec2 to = axes.most;
      const double value = from[axis] = to[axis] = digit * std::pow(10, power);
      if (value < axes.least[axis] || value > axes.most[axis] || (digit > 1 && decades > 2.5)) continue;
      const ImVec2 start = axes.place_of(from);
      list.AddLine(start, axes.place_of(to), colours::field);
      const std::string label = fmt::format("{:.5g}", value);
      if (axis == 0) text_at({start.x - text_width(label) / 2, start.y + em / 8}, label, colours::faint);
      if (axis == 1) text_before({start.x - em / 4, start.y - em / 2}, label, colours::faint);
    }
  }
}

void draw_key(const char* label, ImU32 colour) {
  ImGui::SameLine();
  keep_on_line(text_width(label));
  coloured_text(label, colour);
}

}  // namespace

void draw_spectrum_plot(Interface& ui, const MeasuredBox& box, const DisplayUnit& length) {
  const double volume = std::pow(length.factor, 3);
  std::vector<glm::dvec2> measured;
  std::vector<glm::dvec2> linear;
  for (const SpectrumBin& bin : box.spectrum.bins) {
    if (linear.size() < box.linear_powers.size())
      linear.emplace_back(bin.wave_number / length.factor, box.linear_powers[linear.size()] * volume);
    measured.emplace_back(bin.wave_number / length.factor, bin.power * volume);
  }
  glm::dvec2 powers(HUGE_VAL, 0);
  for (const auto* curve : {&measured, &linear}) {
    for (const glm::dvec2 point : *curve) powers = {std::min(powers.x, point.y), std::max(powers.y, point.y)};
  }
  if (powers.y == 0) return faint_text("The box is uniform.");

  const float em = ui.em();
  const glm::vec2 size(std::max(room_across(), 8 * em), 13 * em);
  const glm::vec2 margin(3.4F * em, 0.5F * em);
  const Axes axes{cursor_place() + margin,
                  size - margin - glm::vec2(0.6F * em, 1.3F * em),
                  {measured.front().x / 1.2, std::max(powers.x, 1e-6 * powers.y) / 2},
                  {measured.back().x * 1.1, 2 * powers.y}};
  ImGui::InvisibleButton("spectrum", {size.x, size.y});
  ui.name_control("power spectrum");
  const bool hovered = ImGui::IsItemHovered();
  fill_box(axes.corner, axes.size, colours::card);
  for (const int axis : {0, 1}) draw_grid(axes, axis, em);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(axes.place_of({axes.least.x, axes.most.y}), axes.place_of({axes.most.x, axes.least.y}),
                    true);
  const auto draw_curve = [&](std::span<const glm::dvec2> curve, ImU32 colour) {
    for (const glm::dvec2 point : curve) list.PathLineTo(axes.place_of(point));
    list.PathStroke(colour, 0, em / 9);
  };
  const double noise = box.spectrum.shot_noise * volume;
  draw_curve(std::array{glm::dvec2(axes.least.x, noise), glm::dvec2(axes.most.x, noise)}, colours::faint);
  draw_curve(linear, colours::amber);
  draw_curve(measured, colours::blue);
  list.PopClipRect();

  coloured_text("Measured", colours::blue);
  if (!linear.empty()) draw_key("Linear theory", colours::amber);
  if (noise < axes.most.y && noise > axes.least.y) draw_key("Shot noise", colours::faint);
  if (!hovered) return;
  const auto nearest = std::ranges::min_element(measured, {}, [&](glm::dvec2 point) {
    return std::abs(axes.place_of(point).x - ImGui::GetMousePos().x);
  });
  const auto bin = static_cast<std::size_t>(nearest - measured.begin());
  list.AddCircleFilled(axes.place_of(*nearest), em / 5, colours::blue);
  tooltip(fmt::format("k = {:.3g}: the power is {:.3g}, from {} waves", nearest->x, nearest->y,
                      box.spectrum.bins[bin].waves) +
          (linear.empty() ? "" : fmt::format("\nLinear theory gives {:.3g}", linear[bin].y)));
}

}  // namespace polyglow
