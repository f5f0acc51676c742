// libhdf5 can crash or loop on a damaged file. So it reads in a child process, which answers these requests.
#pragma once

#include "app/io/hdf5_library.hpp"
#include "platform/child_process.hpp"

namespace polyglow {

/// It is followed by two messages: the name of an object or a file, and that of an attribute.
struct Hdf5Request {
  enum class Kind : std::uint8_t {
    open,
    children,  ///< Gives each name.
    numbers,   ///< Gives an attribute's values as doubles, unless it is absent or is not numbers.
    describe,  ///< Gives the dataset's rows, and whether it is unsigned, as two size_t.
    require,   ///< As Hdf5Dataset::require(). Gives the path of each file that holds its values.
    queue,     ///< Adds a dataset to those that the next read takes.
    read,      ///< Gives an empty message as each batch of their rows is in its slot, and wants one back when
               ///< that is free.
  };
  Kind kind = Kind::open;
  std::size_t rows = 0;
  std::size_t width = 0;
  Stored as = Stored::f64;
};

/// The tags of the answer: any number of data, and then one of the others. A fault ends the service.
enum Hdf5Answer : int { hdf5_data, hdf5_done, hdf5_fault };

/// Rows pass through shared memory, a batch of all queued datasets at a time, so that the reader makes one
/// pass over its particles. The server fills one slot while the reader empties another.
struct Hdf5Slots {
  static constexpr std::size_t count = 4;
  static constexpr std::size_t rows = 8192;
  static constexpr std::size_t datasets = 8;
  static constexpr std::size_t place_bytes = rows * 4 * sizeof(double);
  static constexpr std::size_t bytes = count * datasets * place_bytes;

  static std::byte* place(std::span<std::byte> shared, std::size_t batch, std::size_t dataset) {
    return &shared[(batch % count * datasets + dataset) * place_bytes];
  }
};

void serve_hdf5(Channel& channel, std::span<std::byte> shared);

inline std::string text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace polyglow
