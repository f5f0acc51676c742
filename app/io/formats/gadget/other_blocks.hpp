// What the further blocks of a Gadget file hold, which the file itself does not say.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace polyglow {

struct BlockLayout {
  unsigned types = 0;  ///< It has a bit for each type that has values. The last stands for all further ones.
  std::size_t values = 1;  ///< The number of reals for each particle.
  std::size_t width = 4;   ///< The size of one, in bytes.

  [[nodiscard]] bool covers(std::size_t type) const {
    return (types >> std::min<std::size_t>(type, 5) & 1U) != 0;
  }
};

/// Returns the layout of a block of that size, given the count of each type and the size of the positions'
/// reals. Returns nothing if no usual layout fits.
std::optional<BlockLayout> guess_block_layout(std::string_view name, std::size_t bytes,
                                              std::span<const std::size_t> counts, std::size_t width);

/// Returns the label that format 2 gives the further block of this number, if it is one of the first blocks
/// of gas.
std::optional<std::string> usual_block_name(std::size_t number, std::size_t bytes, std::size_t gas_count);

}  // namespace polyglow
