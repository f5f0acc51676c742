#pragma once

#include <string>

namespace polyglow {

/// The number of multi-indices in three dimensions, up to a total order.
constexpr std::size_t term_count(int order) {
  return static_cast<std::size_t>((order + 1) * (order + 2) * (order + 3) / 6);
}

/// Returns the source of macros that let kernels/tree/expansion.h unroll its loops with constant indices, and
/// so keep its terms in registers. Terms are numbered by degree, and then by falling powers of x and y.
///
///   EACH_TERM(F)             calls F(n, degree, axis, power, once, twice) for each term n but 0. The term
///                            has `power` along `axis`. `once` and `twice` are the terms whose power there
///                            is lower by one and by two.
///   EACH_TERM_DESCENDING(F)  does the same in reverse order.
///   EACH_PAIR(F)             calls F(i, j, sum) for each two terms whose product is a term, by i and then j.
///   EACH_BAND_PAIR(F)        does the same up to the band order.
std::string expansion_tables(int order, int band_order);

}  // namespace polyglow
