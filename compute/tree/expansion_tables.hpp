#pragma once

#include <string>

namespace polyglow {

/// The number of multi-indices in three dimensions, up to a total order. Harmonic ones have at most the first
/// power of z.
constexpr std::size_t term_count(int order, bool harmonic) {
  return static_cast<std::size_t>(harmonic ? (order + 1) * (order + 1)
                                           : (order + 1) * (order + 2) * (order + 3) / 6);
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
///
/// Harmonic expansions also have these, and WIDE_TERMS, which counts the terms up to the second power of z.
///
///   EACH_WIDE_TERM(F)        calls F(n, degree, along_x, along_y) for each term with that power.
///                            The other two have it along x and y instead.
///   EACH_FACTOR(F)           calls F(n, degree, axis, sign, lower, first) for each way in which a term
///                            times a coordinate adds to term n. `first` marks the first for each n.
std::string expansion_tables(int order, int band_order, bool harmonic);

}  // namespace polyglow
