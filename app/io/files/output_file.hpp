#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// A file that replaces its path only once it is whole, so a failed write leaves what was there.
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
  template <typename Value>
  void put(Value value, bool swapped) {
    auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    if (swapped) std::reverse(bytes.begin(), bytes.end());
    write({bytes.data(), bytes.size()});
  }
  /// For a library that writes the file itself. Empty for a device or a pipe, which is written in place.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Waits until the bytes are on the disk, so that a power cut leaves one whole file too.
  void sync();
  /// Puts it in place. Later writes add to it.
  void commit();
  void flush();

  /// Throws, with the system's last error.
  [[noreturn]] void fail() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  std::string pending_;
};

/// The local date and time, for the name of a file.
std::string time_stamp();

/// The name of a hidden file that goes with an output, such as .log.csv.polyglow-lock for that `purpose`.
std::filesystem::path hidden_beside(const std::filesystem::path& output, std::string_view purpose);

/// Whether it is one of these files, under any name.
bool is_among(const std::filesystem::path& path, std::span<const std::filesystem::path> files);

/// Whether it is a device, a pipe or an open stream.
bool is_stream(const std::filesystem::path& path);

/// Writes each of the files, and replaces none until all are on the disk.
void write_together(std::span<const std::filesystem::path> paths,
                    const std::function<void(OutputFile& file, std::size_t number)>& write);

/// Small files that go with an output, each with its text.
using Sidecars = std::vector<std::pair<std::filesystem::path, std::string>>;
void write_together(std::vector<std::filesystem::path> paths, const Sidecars& sidecars,
                    const std::function<void(OutputFile& file, std::size_t number)>& write);

/// Throws InputError if `output` is one of the inputs, under any name.
void check_not_input(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

/// Throws InputError if `output` cannot be written. Removes the drafts of it that killed processes left.
void check_output(const std::filesystem::path& output);

}  // namespace polyglow
