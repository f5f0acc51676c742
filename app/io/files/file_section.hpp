// An output file is described as a list of sections, and its bytes are made only as they are written.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <vector>

#include "compute/model/ranks/communicator.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

/// A stretch of a file that holds the first rank's rows, then the second's, and so on. Each rank describes
/// its own rows, which may be none.
struct FileSection {
  std::size_t rows = 0;
  std::size_t row_bytes = 0;  ///< It is 0 for lines of text, whose lengths vary.
  /// Sets `bytes` to those of some of the rows. It may be called more than once for a row.
  std::function<void(Share rows, std::string& bytes)> encode{};
  std::uint64_t offset = 0;  ///< The place of this rank's first row in the file, which SharedOutput finds.
};
using FileSections = std::vector<FileSection>;

/// Stores numbers one after another, in room that has been made for them.
class BinaryEncoder {
 public:
  BinaryEncoder(char* room, bool swapped) : next_(room), swapped_(swapped) {}

  template <typename Value>
  void put(Value value) {
    auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    if (swapped_) std::ranges::reverse(bytes);
    std::memcpy(next_, bytes.data(), sizeof value);
    next_ += sizeof value;
  }
  /// These two store reals of 4 or 8 bytes.
  void put_real(double value, std::size_t bytes) { bytes == 8 ? put(value) : put(static_cast<float>(value)); }
  void put_real(glm::dvec3 vector, std::size_t bytes) {
    put_real(vector.x, bytes);
    put_real(vector.y, bytes);
    put_real(vector.z, bytes);
  }

 private:
  char* next_;
  bool swapped_;
};

/// Returns a section for which `put_row(encoder, row)` stores exactly `row_bytes` bytes.
template <typename PutRow>
FileSection binary_section(std::size_t rows, std::size_t row_bytes, bool swapped, const PutRow& put_row) {
  return {rows, row_bytes, [=](Share some, std::string& bytes) {
            bytes.resize(some.count * row_bytes);
            BinaryEncoder encoder(bytes.data(), swapped);
            for (std::size_t row = some.first; row < some.end(); ++row) put_row(encoder, row);
          }};
}

/// Returns a section for which `add_line(text, row)` appends a line with its end.
template <typename AddLine>
FileSection text_section(std::size_t rows, AddLine add_line) {
  return {rows, 0, [=](Share some, std::string& text) {
            text.clear();
            for (std::size_t row = some.first; row < some.end(); ++row) add_line(text, row);
          }};
}

/// Returns a section that only the root has, such as a header. `bytes` must not be empty.
FileSection root_section(const Communicator& ranks, std::string bytes);

/// Some consecutive bytes of a file.
struct FilePiece {
  std::uint64_t offset = 0;
  std::string bytes;
};

/// Encodes this rank's rows in pieces of a few megabytes at most.
class PieceEncoder {
 public:
  explicit PieceEncoder(std::span<const FileSection> sections)
      : sections_(sections), section_(sections.size()) {}

  /// Returns the next piece of a section, which is empty at its end, and valid until the next call. Asking
  /// for another section than the last starts at its first row.
  const FilePiece& next(std::size_t section);

 private:
  std::span<const FileSection> sections_;
  std::size_t section_;
  std::size_t row_ = 0;
  FilePiece piece_;
};

/// Does what PieceEncoder::next() does, for the rows of any rank.
using FetchPiece = std::function<const FilePiece&(std::size_t section, std::size_t rank)>;

/// Collective. The root does `work`, while the other ranks encode and send the pieces that it asks for. An
/// error on any rank is thrown on all.
void relay_to_root(Communicator& ranks, std::span<const FileSection> sections,
                   const std::function<void(const FetchPiece& fetch)>& work);

}  // namespace polyglow
