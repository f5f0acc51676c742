#include "app/io/files/shared_output.hpp"

#include <cerrno>
#include <fstream>
#include <optional>

#include "platform/file.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// A temporary file that several processes have open for writing.
class JoinedFile {
 public:
  explicit JoinedFile(const fs::path& temporary) : descriptor_(join_temporary(temporary)) {}
  JoinedFile(const JoinedFile&) = delete;
  JoinedFile& operator=(const JoinedFile&) = delete;
  ~JoinedFile() {
    if (is_open()) close_descriptor(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  /// These two return false on failure, with the reason in errno.
  [[nodiscard]] bool write(const FilePiece& piece) const {
    return is_open() && write_all_at(descriptor_, piece.offset, piece.bytes);
  }
  [[nodiscard]] bool sync() const { return is_open() && sync_descriptor(descriptor_); }

 private:
  int descriptor_;
};

void write_own_rows(const fs::path& path, const fs::path& temporary, const FileSections& sections) {
  const JoinedFile file(temporary);
  PieceEncoder encoder(sections);
  for (std::size_t section = 0; section < sections.size(); ++section) {
    for (const FilePiece* piece = nullptr; !(piece = &encoder.next(section))->bytes.empty();) {
      if (!file.write(*piece)) throw_write_failure(path);
    }
  }
  if (!file.sync()) throw_write_failure(path);
}

/// Text is encoded to find its size, and none of it is kept.
std::uint64_t size_of_own_rows(const FileSection& section) {
  if (section.row_bytes > 0) return section.rows * section.row_bytes;
  PieceEncoder encoder({&section, 1});
  std::uint64_t size = 0;
  while (const std::size_t more = encoder.next(0).bytes.size()) size += more;
  return size;
}

}  // namespace

void SharedOutput::open(const fs::path& path) {
  Plan& plan = plans_.emplace_back(Plan{.path = path, .reached = std::vector<char>(ranks_.place().size)});
  ranks_.together([&] {
    if (ranks_.is_root()) files_.emplace_back(path);
  });
  if (ranks_.place().size > 1) find_who_reaches(plan);
}

/// A folder of the same name may be another one on another machine. So each rank writes a byte into the file
/// that it finds, and the root looks which of them have arrived in its own.
void SharedOutput::find_who_reaches(Plan& plan) {
  const std::string name =
      ranks_.gather_texts(ranks_.is_root() ? file().temporary().filename().string() : "").front();
  if (name.empty()) return;
  ranks_.together([&] {
    plan.temporary = hidden_beside(plan.path, "").replace_filename(name);
    const JoinedFile joined(plan.temporary);
    // On some file systems, the root's lock on the file denies others access.
    if (joined.is_open() && !joined.write({ranks_.place().rank, "+"}) && errno != EACCES)
      throw_write_failure(plan.path);
  });
  ranks_.together([&] {
    if (!ranks_.is_root()) return;
    std::ifstream(file().temporary(), std::ios::binary).read(plan.reached.data(), std::ssize(plan.reached));
    fs::resize_file(file().temporary(), 0);
  });
  if (!ranks_.is_root()) plan.reached.clear();
  plan.reached = ranks_.gather(plan.reached);
}

void SharedOutput::place(FileSections sections, std::span<const std::uint64_t> starts) {
  Plan& plan = plans_.back();
  plan.sections = std::move(sections);
  plan.appended = starts.empty() && std::ranges::count(plan.reached, 0) == std::ssize(plan.reached);
  if (plan.appended) return;
  std::vector<std::uint64_t> sizes(plan.sections.size());
  ranks_.together([&] { std::ranges::transform(plan.sections, sizes.begin(), size_of_own_rows); });
  sizes = ranks_.gather(sizes);
  const Communicator::Place own = ranks_.place();
  std::uint64_t offset = 0;
  for (std::size_t section = 0; section < plan.sections.size(); ++section) {
    if (!starts.empty()) offset = starts[section];
    for (std::size_t rank = 0; rank < own.size; ++rank) {
      if (rank == own.rank) plan.sections[section].offset = offset;
      offset += sizes[rank * plan.sections.size() + section];
    }
  }
}

/// The pieces come in the order of the file, as a pipe needs them.
void SharedOutput::write_through_root(std::size_t number) {
  const Plan& plan = plans_[number];
  relay_to_root(ranks_, plan.sections, [&](const FetchPiece& fetch) {
    OutputFile& out = files_[number];
    // Only a joined file may be written next to the bytes of other processes.
    std::optional<JoinedFile> joined;
    if (plan.reached.front() != 0) joined.emplace(plan.temporary);
    const auto write = [&](const FilePiece& piece) {
      if (plan.appended) return out.write(piece.bytes);
      if (!joined) return out.write_at(piece.offset, piece.bytes);
      if (!joined->write(piece)) out.fail();
    };
    for (std::size_t section = 0; section < plan.sections.size(); ++section) {
      for (std::size_t rank = 0; rank < plan.reached.size(); ++rank) {
        if (plan.reached[rank] != 0) continue;
        for (const FilePiece* piece = nullptr; !(piece = &fetch(section, rank))->bytes.empty();)
          write(*piece);
      }
    }
    out.sync();
  });
}

void SharedOutput::commit(const Sidecars& sidecars) {
  ranks_.together([&] {
    for (const Plan& plan : plans_) {
      if (plan.reached[ranks_.place().rank] != 0) write_own_rows(plan.path, plan.temporary, plan.sections);
    }
  });
  for (std::size_t number = 0; number < plans_.size(); ++number) write_through_root(number);
  ranks_.together([&] {
    if (!ranks_.is_root()) return;
    for (const auto& [path, text] : sidecars) {
      files_.emplace_back(path).write(text);
      file().sync();
    }
    for (OutputFile& out : files_) out.commit();
  });
}

void write_sections(Communicator& ranks, const fs::path& path, FileSections sections) {
  SharedOutput output(ranks);
  output.add(path, std::move(sections));
  output.commit();
}

}  // namespace polyglow
