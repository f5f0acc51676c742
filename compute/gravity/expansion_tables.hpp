#pragma once

#include <string>

#include "kernels/constants.h"

namespace polyglow {

/// The multi-indices of three dimensions up to a total order.
constexpr std::size_t term_count(int order) {
  return static_cast<std::size_t>((order + 1) * (order + 2) * (order + 3) / 6);
}

/// As stored: whole float4s.
constexpr std::size_t expansion_bytes(int order) {
  return (term_count(order) + 3) / 4 * 16;
}

/// With what follows them in a node's record, for the defines of Gravity::pair_defines().
constexpr std::size_t record_bytes(int order, std::string_view pair_defines) {
  return expansion_bytes(order) + (pair_defines.empty() ? 0 : SOFTENING_QUADS * 16);
}

/// Macros that let kernels/expansion.h unroll its loops with constant indices, and so keep its terms in
/// registers. Terms are numbered by degree, then by falling powers of x and y.
///
///   ORDER, TERMS
///   EACH_TERM(F)   F(n, degree, axis, power, once, twice) for each term but 0. It has `power` along `axis`,
///                  and is `once` or `twice` with one or two fewer there.
///   EACH_TERM_DESCENDING(F)
///   EACH_PAIR(F)   F(i, j, sum) for each two terms whose product is a term, by i and then j.
std::string expansion_tables(int order);

}  // namespace polyglow
