// Lists with an entry for each particle. Having the system provide their memory page by page, as one thread
// first writes to it, would take longer than most passes over them.
#pragma once

#include <span>
#include <vector>

namespace polyglow {

/// Has the system provide memory that is not touched yet, in large pages and on every core.
void provide_memory(std::span<std::byte> memory);

template <typename Value>
void reserve_large(std::vector<Value>& list, std::size_t count) {
  if (count <= list.capacity()) return;
  list.reserve(count);
  provide_memory({reinterpret_cast<std::byte*>(list.data()), count * sizeof(Value)});
}

template <typename Value>
void resize_large(std::vector<Value>& list, std::size_t count) {
  reserve_large(list, count);
  list.resize(count);
}

}  // namespace polyglow
