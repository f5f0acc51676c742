#include "compute/model/large_list.hpp"

#include "compute/model/parallel.hpp"
#include "platform/system.hpp"

namespace polyglow {

void provide_memory(std::span<std::byte> memory) {
  constexpr std::size_t piece = std::size_t{8} << 20U;
  if (memory.size() < piece) return;
  prefer_large_pages(memory);
  for_each_index(memory.size() / piece, 1,
                 [&](std::size_t k) { map_pages(memory.subspan(k * piece, piece)); });
}

}  // namespace polyglow
