// Where the 256 bytes of a Gadget header keep what.
#pragma once

#include <string_view>

namespace polyglow::gadget_header {

inline constexpr std::size_t bytes = 256;
inline constexpr std::size_t counts = 0;
inline constexpr std::size_t masses = 24;
inline constexpr std::size_t time = 72;
inline constexpr std::size_t redshift = 80;
inline constexpr std::size_t totals = 96;
inline constexpr std::size_t files = 124;
inline constexpr std::size_t box_size = 128;
inline constexpr std::size_t omega_matter = 136;
inline constexpr std::size_t omega_lambda = 144;
inline constexpr std::size_t hubble = 152;

/// The format has no place for G, so one that is not the usual goes at the end of the padding, after a mark.
inline constexpr std::size_t mark = 240;
inline constexpr std::string_view mark_text = "POLYGLOW";
inline constexpr std::size_t gravitational_constant = 248;

}  // namespace polyglow::gadget_header
