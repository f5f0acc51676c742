#include "app/io/media/plot.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "app/io/media/canvas.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

constexpr glm::vec3 plot_ink = inks::faint / 255.0F;
constexpr glm::vec3 grid_ink = inks::rule / 255.0F;

struct PlotAxes {
  glm::vec2 corner{0};  ///< The top left.
  glm::vec2 size{0};
  glm::dvec2 least{HUGE_VAL};
  glm::dvec2 most{-HUGE_VAL};
  bool logarithmic = true;

  [[nodiscard]] bool can_show(glm::dvec2 point) const {
    return std::isfinite(point.x + point.y) && point.x > 0 && (!logarithmic || point.y > 0);
  }

  [[nodiscard]] glm::vec2 place_of(glm::dvec2 point) const {
    const double up = logarithmic ? std::log(point.y / least.y) / std::log(most.y / least.y)
                                  : (point.y - least.y) / (most.y - least.y);
    return corner + size * glm::vec2(std::log(point.x / least.x) / std::log(most.x / least.x), 1 - up);
  }
};

void add_grid(std::vector<LegendItem>& items, const PlotAxes& axes, float line) {
  for (const double tick : ticks_between({axes.least.x, axes.most.x}, true)) {
    const glm::vec2 foot = axes.place_of({tick, axes.least.y});
    items.push_back({{foot.x, axes.corner.y}, {1, axes.size.y}, grid_ink});
    items.push_back({foot + glm::vec2(0, line / 8), {}, plot_ink, short_number(tick), 0.5F});
  }
  for (const double tick : ticks_between({axes.least.y, axes.most.y}, axes.logarithmic)) {
    const glm::vec2 start = axes.place_of({axes.least.x, tick});
    items.push_back({start, {axes.size.x, 1}, grid_ink});
    items.push_back({start - glm::vec2(line / 4, line / 2), {}, plot_ink, short_number(tick), 1});
  }
}

}  // namespace

std::vector<LegendItem> plot_items(const LinePlot& plot, glm::vec2 size, float line) {
  const glm::vec2 margin(3.6F * line, 1.6F * line);
  PlotAxes axes{.corner = margin,
                .size = size - margin - glm::vec2(line, 2.5F * line),
                .logarithmic = plot.logarithmic};
  for (const PlotCurve& curve : plot.curves) {
    for (const glm::dvec2 point : curve.points) {
      if (!axes.can_show(point)) continue;
      axes.least = glm::min(axes.least, point);
      axes.most = glm::max(axes.most, point);
    }
  }
  std::vector<LegendItem> items{
      {{margin.x, line / 4}, {}, inks::text / 255.0F, plot.up},
      {{margin.x + axes.size.x / 2, size.y - 1.2F * line}, {}, plot_ink, plot.across, 0.5F}};
  if (axes.least.x > axes.most.x) return items;
  axes.least = {axes.least.x / 1.2,
                plot.logarithmic ? axes.least.y / 1.5 : std::min(1.1 * axes.least.y, 0.0)};
  axes.most = {axes.most.x * 1.2, plot.logarithmic ? axes.most.y * 1.5 : std::max(1.1 * axes.most.y, 0.0)};
  if (axes.most.y == axes.least.y) axes.most.y = 1;
  add_grid(items, axes, line);
  for (const PlotCurve& curve : plot.curves) {
    std::optional<glm::vec2> last;
    for (const glm::dvec2 point : curve.points) {
      if (!axes.can_show(point)) continue;
      const glm::vec2 place = axes.place_of(point);
      items.push_back(
          {.corner = place, .size = last.value_or(place) - place, .ink = curve.ink, .is_line = true});
      last = place;
    }
  }
  return items;
}

Image plot_image(std::span<const LinePlot, 4> plots) {
  constexpr float line = 24;
  constexpr glm::vec2 size(780, 520);
  constexpr std::size_t names_in_row = 6;
  std::vector<LegendItem> all;
  for (std::size_t k = 0; k < plots.size(); ++k) {
    for (LegendItem item : plot_items(plots[k], size, line)) {
      item.corner += glm::vec2(glm::uvec2(k % 2, k / 2)) * size + line / 2;
      all.push_back(std::move(item));
    }
  }
  float bottom = 2 * size.y + line;
  const std::vector<PlotCurve>& curves = plots.front().curves;
  for (std::size_t k = 0; k < curves.size(); ++k) {
    const glm::vec2 corner =
        glm::vec2(4 * line, 2 * size.y + line) +
        glm::vec2(glm::uvec2(k % names_in_row, k / names_in_row)) * glm::vec2(10, 1.2F) * line;
    all.push_back({corner, {}, curves[k].ink, curves[k].name});
    bottom = corner.y + 2 * line;
  }
  return with_items(Canvas(static_cast<int>(2 * size.x + line), static_cast<int>(bottom)).image(), all, line);
}

}  // namespace polyglow
