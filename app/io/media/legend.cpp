#include "app/io/media/legend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "app/io/media/canvas.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

constexpr glm::vec3 legend_ink{0.86F, 0.88F, 0.92F};

/// Rounds down to 1, 2 or 5 times a power of ten.
double round_down(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return decade * (value >= 5 * decade ? 5 : value >= 2 * decade ? 2 : 1);
}

std::vector<double> ticks_between(glm::dvec2 range, bool logarithmic) {
  std::vector<double> ticks;
  const double decades = logarithmic ? std::log10(range.y / range.x) : 0;
  if (decades < 0.9) {
    const double step = round_down((range.y - range.x) / 2.5);
    for (int tick = 0; tick < 8; ++tick) ticks.push_back((std::floor(range.x / step) + tick) * step);
  } else {
    const double stride = std::ceil(decades / 5);
    for (int tick = 0; tick < 8; ++tick) {
      ticks.push_back(std::pow(10, (std::floor(std::log10(range.x) / stride) + tick) * stride));
      if (decades < 2.2) ticks.push_back(3 * ticks.back());
    }
  }
  std::erase_if(ticks,
                [&](double tick) { return tick < range.x * (1 - 1e-9) || tick > range.y * (1 + 1e-9); });
  return ticks;
}

void add_scale_bar(std::vector<LegendItem>& marks, const LegendInfo& facts, glm::vec2 size, float line) {
  const DisplayUnit unit = display_unit(facts.units, Dimension::length);
  const double per_pixel = facts.span * unit.factor / size.y;
  const double length = round_down(per_pixel * std::min(12 * line, size.x / 4));
  const glm::vec2 start(1.2F * line, size.y - 1.4F * line);
  const float thick = std::max(std::round(line / 10), 1.0F);
  marks.push_back({start, {static_cast<float>(length / per_pixel), thick}, legend_ink});
  marks.push_back({start - glm::vec2(0, 1.25F * line),
                   {},
                   legend_ink,
                   format_quantity(length, facts.units.physical ? unit.name
                                           : length == 1        ? "unit"
                                                                : "units")});
}

void add_colour_bar(std::vector<LegendItem>& marks, const LegendInfo& facts, glm::vec2 size, float line) {
  const DisplayUnit unit = display_unit(facts.units, facts.colouring);
  const glm::dvec2 range = *facts.look.range * unit.factor;
  const bool logarithmic = is_logarithmic(facts.colouring);
  const glm::vec2 extent = glm::round(glm::vec2(std::min(17 * line, 0.45F * size.x), 0.6F * line));
  const glm::vec2 start = glm::round(size - extent - glm::vec2(2, 2) * line);
  for (int x = 0; x < static_cast<int>(extent.x); ++x)
    marks.push_back(
        {start + glm::vec2(x, 0),
         {1, extent.y},
         colour_at(facts.look.map_for(facts.colouring), (static_cast<float>(x) + 0.5F) / extent.x)});
  std::string title(name_of(facts.colouring));
  std::ranges::replace(title, '-', ' ');
  marks.push_back({start - glm::vec2(0, 1.25F * line),
                   {},
                   legend_ink,
                   unit.name.empty() ? title : title + ", " + unit.name});
  float taken = 0;
  for (const double tick : ticks_between(range, logarithmic)) {
    const double part = logarithmic ? std::log(tick / range.x) / std::log(range.y / range.x)
                                    : (tick - range.x) / (range.y - range.x);
    const glm::vec2 foot = start + glm::vec2(std::round(part * (extent.x - 1)), extent.y);
    marks.push_back({foot, {std::max(line / 16, 1.0F), line / 4}, legend_ink});
    // A digit is about half a line wide.
    const float reach = 0.27F * line * static_cast<float>(short_number(tick).size());
    if (foot.x - reach < taken) continue;
    taken = foot.x + reach;
    marks.push_back({foot + glm::vec2(0, line / 4), {}, legend_ink, short_number(tick), 0.5F});
  }
}

}  // namespace

std::vector<LegendItem> legend_items(const LegendInfo& facts, glm::vec2 size, float line) {
  const DisplayUnit clock = display_unit(facts.units, Dimension::time);
  // Trailing zeros keep the time's width steady from frame to frame.
  std::vector<LegendItem> marks{{{1.2F * line, line},
                                 {},
                                 legend_ink,
                                 facts.units.cosmology
                                     ? epoch_text(*facts.units.cosmology, facts.time)
                                     : fmt::format("t = {:#.4g} {}", facts.time * clock.factor, clock.name)}};
  add_scale_bar(marks, facts, size, line);
  if (has_colour_map(facts.colouring) && facts.look.range) add_colour_bar(marks, facts, size, line);
  return marks;
}

Image with_legend(Image image, const LegendInfo& facts) {
  const glm::vec2 size(image.width, image.height);
  const float line = std::max(std::min(size.y, size.x) / 42, 12.0F);
  Canvas sheet(std::move(image));
  for (const LegendItem& mark : legend_items(facts, size, line)) {
    const TextStyle pen{0.85F * line, 255.0F * mark.ink};
    const glm::vec2 corner = mark.corner - glm::vec2(mark.alignment * sheet.width_of(mark.words, pen), 0);
    sheet.box(corner, mark.size, pen.ink);
    sheet.write(corner + line / 16, mark.words, {pen.size, Ink(0)});
    sheet.write(corner, mark.words, pen);
  }
  return sheet.image();
}

}  // namespace polyglow
