#include "compute/tree/expansion_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <glm/vec3.hpp>
#include <vector>

namespace polyglow {

std::string expansion_tables(int order, int band_order) {
  std::vector<glm::ivec3> terms;
  for (int degree = 0; degree <= order; ++degree) {
    for (int x = degree; x >= 0; --x) {
      for (int y = degree - x; y >= 0; --y) terms.emplace_back(x, y, degree - x - y);
    }
  }
  const auto index = [&](glm::ivec3 term) {
    return std::find(terms.begin(), terms.end(), term) - terms.begin();
  };
  const auto degree = [](glm::ivec3 term) { return term.x + term.y + term.z; };

  std::string rising;
  std::string falling;
  std::string pairs;
  std::string band_pairs;
  for (const glm::ivec3 term : terms) {
    for (const glm::ivec3 other : terms) {
      if (degree(term + other) > order) continue;
      const std::string entry = fmt::format(" F({},{},{})", index(term), index(other), index(term + other));
      pairs += entry;
      if (degree(term + other) <= band_order) band_pairs += entry;
    }
    if (degree(term) == 0) continue;
    // The lowest power makes the recurrences shortest.
    int axis = 0;
    for (const int other : {1, 2}) {
      if (term[axis] == 0 || (term[other] > 0 && term[other] < term[axis])) axis = other;
    }
    glm::ivec3 step(0);
    step[axis] = 1;
    const std::string entry =
        fmt::format(" F({},{},{},{},{},{})", index(term), degree(term), axis, term[axis], index(term - step),
                    term[axis] > 1 ? index(term - 2 * step) : 0);
    rising += entry;
    falling.insert(0, entry);
  }
  return fmt::format(
      "#define EACH_TERM(F){}\n#define EACH_TERM_DESCENDING(F){}\n"
      "#define EACH_PAIR(F){}\n#define EACH_BAND_PAIR(F){}\n",
      rising, falling, pairs, band_pairs);
}

}  // namespace polyglow
