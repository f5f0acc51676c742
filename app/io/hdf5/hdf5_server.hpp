// libhdf5 can crash or loop on a damaged file. So it reads in a child process, which answers these requests.
#pragma once

#include <optional>

#include "app/io/hdf5/hdf5_library.hpp"
#include "platform/child_process.hpp"

namespace polyglow {

/// It is followed by two messages: the name of an object or a file, and that of an attribute.
struct Hdf5Request {
  enum class Kind : std::uint8_t {
    open,
    children,  ///< Gives each name.
    groups,    ///< Gives the names of the groups that it holds itself, with no link to follow.
    datasets,  ///< Likewise.
    numbers,   ///< Gives an attribute's values as doubles, unless it is absent or is not numbers.
    text,      ///< Gives an attribute's text, unless it is absent or is not one text.
    describe,  ///< Gives the dataset's Hdf5Facts.
    require,   ///< As Hdf5Dataset::require(). Gives the path of each file that holds its values.
    queue,     ///< Adds a dataset to those that the next read takes.
    read,      ///< Gives an empty message as each batch of their rows is in its slot, and wants one back when
               ///< that is free.
  };
  Kind kind = Kind::open;
  std::size_t rows = 0;
  std::size_t width = 0;
  Stored as = Stored::f64;
  bool of_dataset = false;  ///< The attribute is a dataset's, and not a group's.
  /// With one of these, only that column is queued, or that row as if it were a column.
  std::optional<std::size_t> only_column{};
  std::optional<std::size_t> only_row{};
};

struct Hdf5Facts {
  std::size_t rank = 0;
  std::size_t rows = 1;
  std::size_t width = 1;
  std::size_t value_bytes = 0;
  bool is_number = false;
  bool is_integer = false;
  bool is_unsigned = false;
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
