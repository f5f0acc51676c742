#include "app/io/media/legend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

#include "app/io/media/canvas.hpp"
#include "app/io/text/number_format.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr glm::vec3 legend_ink{0.86F, 0.88F, 0.92F};

void add_scale_bar(std::vector<LegendItem>& marks, const LegendInfo& facts, glm::vec2 size, float line) {
  const DisplayUnit unit = display_unit(facts.units, Dimension::length);
  const double per_pixel = facts.span * unit.factor / size.y;
  const double length = round_down_to_125(per_pixel * std::min(12 * line, size.x / 4));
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
  const bool logarithmic = is_logarithmic(facts.colouring, range);
  const glm::vec2 extent = glm::round(glm::vec2(std::min(17 * line, 0.45F * size.x), 0.6F * line));
  const glm::vec2 start = glm::round(size - extent - glm::vec2(2, 2) * line);
  for (int x = 0; x < static_cast<int>(extent.x); ++x)
    marks.push_back(
        {start + glm::vec2(x, 0),
         {1, extent.y},
         colour_at(facts.look.map_for(facts.colouring), (static_cast<float>(x) + 0.5F) / extent.x)});
  std::string title(name_of(facts.colouring));
  std::ranges::replace(title, '-', ' ');
  if (facts.colouring == Colouring::field) title = facts.look.field;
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

std::vector<LegendItem> annotation_items(std::span<const Annotation> annotations, glm::vec2 size,
                                         float line) {
  std::vector<LegendItem> marks;
  const auto pixel_of = [&](glm::vec2 place) { return size / 2.0F + place * glm::vec2(size.y, -size.y); };
  std::vector<std::pair<glm::vec2, glm::vec2>> taken;
  for (const Annotation& own : annotations) {
    if (own.words.empty()) {
      marks.push_back({.corner = pixel_of(own.from),
                       .size = pixel_of(own.to) - pixel_of(own.from),
                       .ink = own.ink,
                       .is_line = true});
      continue;
    }
    const glm::vec2 low =
        pixel_of(own.from) + (own.pointed ? glm::vec2(2.6F, -3.5F) : glm::vec2(0.45F, -1.3F)) * line;
    const glm::vec2 high = low + glm::vec2(0.48F * static_cast<float>(own.words.size()), 0.9F) * line;
    const auto overlaps = [&](const auto& other) {
      return low.x < other.second.x && other.first.x < high.x && low.y < other.second.y &&
             other.first.y < high.y;
    };
    if (low.x < 0 || low.y < 0 || high.x > size.x || high.y > size.y || std::ranges::any_of(taken, overlaps))
      continue;
    taken.emplace_back(low, high);
    marks.push_back({low, {}, own.ink, own.words});
    if (own.pointed)
      marks.push_back({.corner = pixel_of(own.from) + glm::vec2(0.4F, -0.4F) * line,
                       .size = glm::vec2(2.1F, -2.1F) * line,
                       .ink = 0.7F * own.ink,
                       .is_line = true});
  }
  return marks;
}

std::vector<double> ticks_between(glm::dvec2 range, bool logarithmic) {
  std::vector<double> ticks;
  const double decades = logarithmic ? std::log10(range.y / range.x) : 0;
  if (decades < 0.9) {
    const double step = round_down_to_125((range.y - range.x) / 2.5);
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
  std::ranges::move(annotation_items(facts.annotations, size, line), std::back_inserter(marks));
  if (has_colour_map(facts.colouring) && facts.look.range) add_colour_bar(marks, facts, size, line);
  return marks;
}

Image with_legend(Image image, const LegendInfo& facts) {
  const glm::vec2 size(image.width, image.height);
  const float line = std::max(std::min(size.y, size.x) / 42, 12.0F);
  return with_items(std::move(image), legend_items(facts, size, line), line);
}

Image with_items(Image image, std::span<const LegendItem> items, float line) {
  Canvas sheet(std::move(image));
  for (const LegendItem& mark : items) {
    const TextStyle pen{0.85F * line, 255.0F * mark.ink};
    const glm::vec2 corner = mark.corner - glm::vec2(mark.alignment * sheet.width_of(mark.words, pen), 0);
    mark.is_line ? sheet.line(corner, corner + mark.size, pen.ink) : sheet.box(corner, mark.size, pen.ink);
    sheet.write(corner + line / 16, mark.words, {pen.size, Ink(0)});
    sheet.write(corner, mark.words, pen);
  }
  return sheet.image();
}

}  // namespace polyglow
