#include "app/io/files/file_section.hpp"

#include <exception>
#include <utility>

namespace polyglow {
namespace {

constexpr std::size_t piece_bytes = 1U << 20U;
constexpr std::size_t piece_lines = 4096;

/// Answers each of the root's requests, which is the number of a section, until one is beyond the last. After
/// a failure the answers are empty, so that the root is not left waiting.
void serve_pieces(Communicator& ranks, std::span<const FileSection> sections) {
  PieceEncoder encoder(sections);
  const FilePiece empty;
  std::exception_ptr failure;
  for (std::size_t section = 0; (section = ranks.receive<std::size_t>(0).front()) < sections.size();) {
    const FilePiece* piece = &empty;
    try {
      if (!failure) piece = &encoder.next(section);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    ranks.send(0, std::span(&piece->offset, 1));
    ranks.send(0, std::span(piece->bytes));
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

FileSection root_section(const Communicator& ranks, std::string bytes) {
  const std::size_t size = bytes.size();
  return {ranks.is_root() ? 1U : 0U, size, [own = std::move(bytes)](Share, std::string& out) { out = own; }};
}

const FilePiece& PieceEncoder::next(std::size_t section) {
  const FileSection& own = sections_[section];
  piece_.offset += piece_.bytes.size();
  if (std::exchange(section_, section) != section) {
    row_ = 0;
    piece_.offset = own.offset;
  }
  const std::size_t most = own.row_bytes == 0 ? piece_lines : piece_bytes / own.row_bytes + 1;
  const Share rows{row_, std::min(most, own.rows - row_)};
  rows.count == 0 ? piece_.bytes.clear() : own.encode(rows, piece_.bytes);
  row_ = rows.end();
  return piece_;
}

void relay_to_root(Communicator& ranks, std::span<const FileSection> sections,
                   const std::function<void(const FetchPiece&)>& work) {
  ranks.together([&] {
    if (!ranks.is_root()) return serve_pieces(ranks, sections);
    const auto request = [&](const std::size_t section, std::size_t rank) {
      ranks.send(rank, std::span(&section, 1));
    };
    PieceEncoder encoder(sections);
    FilePiece received;
    std::exception_ptr failure;
    try {
      work([&](std::size_t section, std::size_t rank) -> const FilePiece& {
        if (rank == 0) return encoder.next(section);
        request(section, rank);
        received.offset = ranks.receive<std::uint64_t>(rank).front();
        const std::vector<char> bytes = ranks.receive<char>(rank);
        received.bytes.assign(bytes.begin(), bytes.end());
        return received;
      });
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    for (std::size_t rank = 1; rank < ranks.place().size; ++rank) request(sections.size(), rank);
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace polyglow
