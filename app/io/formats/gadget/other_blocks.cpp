#include "app/io/formats/gadget/other_blocks.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace polyglow {

std::optional<BlockLayout> guess_block_layout(std::string_view name, std::size_t bytes,
                                              std::span<const std::size_t> counts, std::size_t width) {
  constexpr unsigned all = 63;
  constexpr unsigned gas = 1;
  constexpr unsigned stars = 16;
  constexpr unsigned black_holes = 32;
  // Sizes can suit several sets, as when there is as much gas as dark matter, so a known name decides first.
  constexpr std::array of_gas{"U", "RHO", "HSML", "NE", "NH", "SFR", "ENDT", "TEMP", "BFLD"};
  std::vector<unsigned> sets{all, gas, gas | stars, stars, black_holes};
  if (std::ranges::find(of_gas, name) != of_gas.end()) sets = {gas};
  if (name == "AGE") sets = {stars, stars | black_holes};
  if (name.starts_with("BH")) sets = {black_holes};
  for (const std::size_t own_width : {width, 12 - width}) {
    for (const unsigned types : sets) {
      BlockLayout layout{types, 1, own_width};
      std::size_t count = 0;
      for (std::size_t type = 0; type < counts.size(); ++type)
        count += layout.covers(type) ? counts[type] : 0;
      if (bytes == 3 * count * own_width) layout.values = 3;
      if (count > 0 && bytes == layout.values * count * own_width) return layout;
    }
  }
  return std::nullopt;
}

std::optional<std::string> usual_block_name(std::size_t number, std::size_t bytes, std::size_t gas_count) {
  // What follows these two depends on how the code was compiled.
  constexpr std::array names{"U", "RHO"};
  if (number >= names.size() || gas_count == 0 || (bytes != 4 * gas_count && bytes != 8 * gas_count))
    return std::nullopt;
  return names.at(number);
}

}  // namespace polyglow
