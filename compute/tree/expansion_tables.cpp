#include "compute/tree/expansion_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <glm/vec3.hpp>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace polyglow {
namespace {

int degree(glm::ivec3 term) {
  return term.x + term.y + term.z;
}

/// Appends the terms whose power of z is in that range.
void add_terms(int order, int least_z, int most_z, std::vector<glm::ivec3>& terms) {
  for (int total = 0; total <= order; ++total) {
    for (int x = total; x >= 0; --x) {
      for (int y = total - x; y >= 0; --y) {
        if (const int z = total - x - y; z >= least_z && z <= most_z) terms.emplace_back(x, y, z);
      }
    }
  }
}

std::ptrdiff_t index_in(std::span<const glm::ivec3> terms, glm::ivec3 term) {
  return std::find(terms.begin(), terms.end(), term) - terms.begin();
}

/// `wide` has the `kept` terms first.
std::string harmonic_tables(std::span<const glm::ivec3> wide, std::size_t kept) {
  std::string folds;
  for (const glm::ivec3 term : wide.subspan(kept))
    folds +=
        fmt::format(" F({},{},{},{})", index_in(wide, term), degree(term),
                    index_in(wide, term + glm::ivec3(2, 0, -2)), index_in(wide, term + glm::ivec3(0, 2, -2)));
  // Each has the axis, the sign, and the step to the lower term. In the last two, a square of z is replaced.
  const std::array<std::tuple<int, int, glm::ivec3>, 5> ways{
      {{0, 1, {-1, 0, 0}}, {1, 1, {0, -1, 0}}, {2, 1, {0, 0, -1}}, {2, -1, {-2, 0, 1}}, {2, -1, {0, -2, 1}}}};
  std::string factors;
  for (const glm::ivec3 term : wide.first(kept)) {
    int first = 1;
    for (const auto& [axis, sign, step] : ways) {
      if (const std::ptrdiff_t lower = index_in(wide, term + step); std::cmp_less(lower, kept))
        factors += fmt::format(" F({},{},{},{}.0F,{},{})", index_in(wide, term), degree(term), axis, sign,
                               lower, std::exchange(first, 0));
    }
  }
  return fmt::format("#define WIDE_TERMS {}\n#define EACH_WIDE_TERM(F){}\n#define EACH_FACTOR(F){}\n",
                     wide.size(), folds, factors);
}

}  // namespace

std::string expansion_tables(int order, int band_order, bool harmonic) {
  std::vector<glm::ivec3> terms;
  add_terms(order, 0, harmonic ? 1 : order, terms);
  std::vector<glm::ivec3> wide = terms;
  if (harmonic) add_terms(order, 2, 2, wide);
  const auto index = [&](glm::ivec3 term) { return index_in(wide, term); };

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
             rising, falling, pairs, band_pairs) +
         (harmonic ? harmonic_tables(wide, terms.size())
                   : "#define WIDE_TERMS TERMS\n#define EACH_WIDE_TERM(F)\n");
}

}  // namespace polyglow
