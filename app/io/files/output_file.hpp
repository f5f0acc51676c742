#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// Writes to a hidden temporary file, which replaces the path only at commit(). So a failed write leaves what
/// was there.
class OutputFile {
 public:
  /// Throws InputError if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) {
    pending_ += bytes;
    if (pending_.size() > 262144) flush();
  }
  /// Writes at once, at that place in the temporary file.
  void write_at(std::uint64_t offset, std::string_view bytes);
  /// Returns the temporary file, for a library that writes it itself. It is empty for a device or a pipe,
  /// which is written in place.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Waits until the bytes are on the disk, so that a power cut leaves one whole file too.
  void sync();
  /// Renames the temporary file to the final name. Later writes are appended to it.
  void commit();
  void flush();

  /// Throws an error about this file, with the reason in errno.
  [[noreturn]] void fail() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  std::string pending_;
};

/// Throws the error for a write to `path` that has failed, with the reason in errno.
[[noreturn]] void throw_write_failure(const std::filesystem::path& path);

/// Returns the local date and time as YYYYMMDD-HHMMSS, for use in a file's name.
std::string time_stamp();

/// Returns the name of a hidden file that goes with an output, such as .log.csv.polyglow-lock for the purpose
/// "lock".
std::filesystem::path hidden_beside(const std::filesystem::path& output, std::string_view purpose);

/// Returns whether `path` is one of these files, under any name.
bool is_among(const std::filesystem::path& path, std::span<const std::filesystem::path> files);

/// Returns whether `path` is a device, a pipe or an open stream.
bool is_stream(const std::filesystem::path& path);

/// Writes each of the files, and replaces none until all are on the disk.
void write_together(std::span<const std::filesystem::path> paths,
                    const std::function<void(OutputFile& file, std::size_t number)>& write);

/// Small files that are written with an output, each as its path and its text.
using Sidecars = std::vector<std::pair<std::filesystem::path, std::string>>;

/// Throws InputError if `output` is one of the inputs, under any name.
void check_not_input(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

/// Throws InputError if `output` cannot be written. Removes its temporary files that killed processes have
/// left.
void check_output(const std::filesystem::path& output);

}  // namespace polyglow
