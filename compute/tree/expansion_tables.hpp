#pragma once

#include <string>

namespace polyglow {

/// The multi-indices of three dimensions up to a total order.
constexpr std::size_t term_count(int order) {
  return static_cast<std::size_t>((order + 1) * (order + 2) * (order + 3) / 6);
}

/// Macros that let kernels/tree/expansion.h unroll its loops with constant indices, and so keep its terms in
/// registers. Terms are numbered by degree, then by falling powers of x and y.
///
///   EACH_TERM(F)   F(n, degree, axis, power, once, twice) for each term but 0. It has `power` along `axis`,
///                  and is `once` or `twice` with one or two fewer there.
///   EACH_TERM_DESCENDING(F)
///   EACH_PAIR(F)   F(i, j, sum) for each two terms whose product is a term, by i and then j.
///   EACH_BAND_PAIR(F)   the same up to the band order.
std::string expansion_tables(int order, int band_order);

}  // namespace polyglow
