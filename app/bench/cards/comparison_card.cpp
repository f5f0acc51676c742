#include "app/bench/cards/comparison_card.hpp"

#include <fmt/format.h>

#include "app/bench/results/result_text.hpp"
#include "app/io/media/canvas.hpp"
#include "app/io/text/number_format.hpp"

namespace polyglow {
namespace {

/// Draws one machine's heading in a column, and returns the y below it.
float write_source(Canvas& canvas, glm::vec2 corner, const Comparison::Source& source,
                   const std::string& letter, Ink ink) {
  constexpr float width = 730;
  const std::string name = letter + ": " + source.hardware;
  TextStyle pen = canvas.fitted(name, {40, ink}, width);
  pen.size = std::max(pen.size, 26.0F);
  corner.y = canvas.write(corner, name, pen, width);
  corner.y = canvas.write(corner, source.details, {17, inks::faint}, width);
  if (source.points) corner.y = canvas.write(corner, three_digits(*source.points) + " points", {32});
  return source.caption.empty() ? corner.y : canvas.write(corner, source.caption, {17, inks::faint}, width);
}

}  // namespace

Image draw_comparison(const Comparison& comparison) {
  constexpr float left = 44;
  constexpr float width = 1512;
  constexpr float middle = 1130;  // A ratio of 1 is at this x.
  constexpr float reach = 330;
  constexpr TextStyle plain{19};
  constexpr TextStyle faint{19, inks::faint};

  Canvas canvas(1600, 0);
  float top = canvas.write({left, 30}, "Polyglow benchmark: B's rates over A's", {22, inks::faint}) + 10;
  top = std::max(write_source(canvas, {left, top}, comparison.sources[0], "A", inks::amber),
                 write_source(canvas, {left + width / 2 + 20, top}, comparison.sources[1], "B", inks::blue));
  for (const std::vector<Ratio>& group : comparison.groups()) {
    canvas.box({left, top + 16}, {width, 1}, inks::rule);
    top = canvas.write({left, top + 30}, "A: " + group[0].a.label, {21, inks::amber}, width);
    top = canvas.write({left, top}, "B: " + group[0].b.label, {21, inks::blue}, width) + 14;
    for (const Ratio& ratio : group) {
      canvas.write({left, top}, ratio.name, plain);
      canvas.write({220, top}, rate_text(ratio.a.median, ratio.unit), {plain.size, inks::amber});
      canvas.write({490, top}, rate_text(ratio.b.median, ratio.unit), {plain.size, inks::blue});
      const auto length = static_cast<float>(reach * comparison.bar_length(ratio));
      const Ink winner = length > 0 ? inks::blue : inks::amber;
      canvas.box({middle + std::min(length, 0.0F), top + 2}, {std::abs(length), 22},
                 ratio.within_spread() ? inks::faint : winner);
      canvas.box({middle, top - 5}, {1, 36}, inks::faint);
      canvas.write({middle + std::max(length, 0.0F) + 12, top}, ratio.text(), plain);
      top += 36;
    }
  }
  top = canvas.write({left, top + 16},
                     "Medians, on a logarithmic scale. A bar to the right means that B is faster; a grey one "
                     "is within the spread of the repeats.",
                     faint, width);
  if (!comparison.left_out.empty())
    top = canvas.write(
        {left, top},
        fmt::format("Results with no counterpart, which are left out: {}.", comparison.left_out.size()),
        faint);
  canvas.grow_to(top + 30);
  return canvas.image();
}

}  // namespace polyglow
