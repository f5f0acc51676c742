#include "app/bench/cards/summary_card.hpp"

#include <algorithm>

#include "app/io/media/canvas.hpp"
#include "app/io/text/number_format.hpp"
#include "embedded/pictures.hpp"

namespace polyglow {
namespace {

/// Lays the card out as a black band with the names, the score and the picture, and three columns below.
class SummaryCard {
 public:
  explicit SummaryCard(const BenchSummary& summary) : summary_(summary) {}

  Image draw() {
    const Image cover = decode_png(embedded::pictures("card.png")).image;
    canvas_.box({0, 0}, {width, band}, {0, 0, 0});
    canvas_.paste(cover, {static_cast<int>(width) - cover.width, 0});
    write_headline();
    const float top = band + 26;
    const float bottom = std::max({write_parts({margin, top}), write_ranking({margin + column + gap, top}),
                                   write_machine({margin + 2 * (column + gap), top})});
    canvas_.grow_to(bottom + 20);
    return canvas_.image();
  }

 private:
  static constexpr float width = 1600;
  static constexpr float band = 500;
  static constexpr float margin = 56;
  static constexpr float gap = 56;
  static constexpr float column = (width - 2 * margin - 2 * gap) / 3;
  static constexpr TextStyle minor{17, inks::faint};

  void write_headline() {
    constexpr float room = 690;
    canvas_.write({margin, 40}, summary_.title, {21, inks::faint});
    // The names share the height above the score, and all have the size that suits the longest.
    const auto count = static_cast<float>(std::max<std::size_t>(summary_.products.size(), 1));
    TextStyle name_pen{std::min(76.0F, 150 / (1.2F * count))};
    for (const std::string& product : summary_.products) name_pen = canvas_.fitted(product, name_pen, room);
    float y = 152 - 0.66F * name_pen.size * count;
    for (const std::string& product : summary_.products) {
      canvas_.write({margin, y}, product, name_pen);
      y += 1.2F * name_pen.size;
    }
    y = summary_.failed ? canvas_.write({margin, 230}, summary_.figure, {96, inks::red})
                        : canvas_.write({margin - 6, 204}, summary_.figure, {168, inks::blue}) - 26;
    if (!summary_.caption.empty())
      y = canvas_.write({margin, y}, summary_.caption, canvas_.fitted(summary_.caption, {24}, room)) + 4;
    const std::string warning = summary_.warning.substr(0, 280);
    canvas_.write({margin, y}, warning, {19, inks::amber}, room);
  }

  float write_heading(glm::vec2 corner, std::string_view heading) {
    canvas_.write(corner, heading, {19, inks::blue});
    canvas_.box({corner.x, corner.y + 32}, {column, 1}, inks::rule);
    return corner.y + 44;
  }

  float write_parts(glm::vec2 corner) {
    const bool scored = !summary_.parts.empty() && !summary_.parts.front().points.empty();
    float y = write_heading(corner, scored ? "The score's parts" : "Cases");
    for (const BenchSummary::Part& part : summary_.parts) {
      const std::string rate = part.rate + (part.wide ? ", wide spread" : "");
      const TextStyle rate_pen{18, part.wide ? inks::amber : inks::faint};
      if (scored) {
        canvas_.write({corner.x, y}, part.title, {22});
        canvas_.write({corner.x, y + 30}, rate, rate_pen);
        canvas_.write_before({corner.x + column, y + 4}, part.points, {34});
      } else {
        canvas_.write({corner.x, y}, part.title, {18});
        canvas_.write_before({corner.x + column, y}, rate, rate_pen);
      }
      y += scored ? 74 : 30;
    }
    return y;
  }

  float plot_sustained(glm::vec2 corner) {
    constexpr float height = 240;
    const float bottom = write_heading(corner, "The rate against time") + height;
    const float pitch = column / static_cast<float>(summary_.sustained.size());
    for (const double rate : summary_.sustained) {
      const float length = height * summary_.sustained_height(rate);
      canvas_.box({corner.x, bottom - length}, {pitch, length}, inks::blue);
      corner.x += pitch;
    }
    return bottom;
  }

  float write_ranking(glm::vec2 corner) {
    if (!summary_.sustained.empty()) return plot_sustained(corner);
    float y = write_heading(corner, "Beside reference results");
    if (summary_.ranking.empty())
      return canvas_.write({corner.x, y}, "This run has no score to compare.", minor);
    const float pitch = summary_.ranking.size() > 5 ? 42 : 58;
    for (const BenchSummary::Bar& bar : summary_.ranking) {
      const TextStyle pen{19, bar.reference ? inks::faint : inks::text};
      canvas_.write({corner.x, y}, bar.label, canvas_.fitted(bar.label, pen, column - 80));
      canvas_.write_before({corner.x + column, y}, three_digits(bar.points), pen);
      const float length = column * static_cast<float>(bar.points / summary_.ranking.front().points);
      canvas_.box({corner.x, y + 28}, {std::max(length, 4.0F), pitch > 50 ? 12 : 7},
                  bar.reference ? inks::grey : inks::blue);
      y += pitch;
    }
    return y;
  }

  float write_machine(glm::vec2 corner) {
    constexpr float indent = 100;
    float y = write_heading(corner, "Scaling");
    for (const std::string& line : summary_.scaling) y = canvas_.write({corner.x, y}, line, {18}, column) + 4;
    y = write_heading({corner.x, y + 12}, "Machine");
    for (const auto& [label, value] : summary_.facts) {
      canvas_.write({corner.x, y}, label, minor);
      y = canvas_.write({corner.x + indent, y}, value, {minor.size}, column - indent) + 3;
    }
    return y;
  }

  const BenchSummary& summary_;
  Canvas canvas_{1600, 900};
};

}  // namespace

Image draw_summary_card(const BenchSummary& summary) {
  return SummaryCard(summary).draw();
}

}  // namespace polyglow
