#pragma once

#include <deque>

#include "app/io/files/file_section.hpp"
#include "app/io/files/output_file.hpp"

namespace polyglow {

/// Writes files of which each rank has some rows, and replaces none until all are on the disk. The root makes
/// each temporary file. The ranks that can reach it write their rows there at the same time, and the rows of
/// the others go through the root, as all do for a device or a pipe.
///
/// Every call but file() is collective. An error on any rank is thrown on all, and the root's destructor then
/// removes the temporary files.
class SharedOutput {
 public:
  explicit SharedOutput(Communicator& ranks) : ranks_(ranks) {}

  [[nodiscard]] Communicator& ranks() const { return ranks_; }

  /// Starts another file.
  void open(const std::filesystem::path& path);
  /// Returns the file that was started last. Only the root has it, and may have a library write part of it.
  [[nodiscard]] OutputFile& file() { return files_.back(); }
  /// Gives that file its sections, which must be as many on all ranks. `starts` has the offset of each, or is
  /// empty if they follow each other from the file's start. What they refer to
  /// must live until commit().
  void place(FileSections sections, std::span<const std::uint64_t> starts = {});
  void add(const std::filesystem::path& path, FileSections sections) {
    open(path);
    place(std::move(sections));
  }

  /// Writes all sections and the root's sidecars, and gives the files their names.
  void commit(const Sidecars& sidecars = {});

 private:
  struct Plan {
    std::filesystem::path path{};
    std::filesystem::path temporary{};  ///< The name under which this rank looks for the root's file.
    std::vector<char> reached{};        ///< For each rank, it is not 0 if that rank writes there itself.
    FileSections sections{};
    /// If it is set, the root writes all pieces one after another, and they need no offsets.
    bool appended = false;
  };

  void find_who_reaches(Plan& plan);
  void write_through_root(std::size_t number);

  Communicator& ranks_;
  std::vector<Plan> plans_;
  std::deque<OutputFile> files_;
};

/// Collective. Writes one file, whose sections follow each other.
void write_sections(Communicator& ranks, const std::filesystem::path& path, FileSections sections);

}  // namespace polyglow
