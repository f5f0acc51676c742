#pragma once

#include <filesystem>
#include <fstream>

namespace polyglow {

/// A file that replaces its path only once it is whole, so a failed write leaves what was there.
class OutputFile {
 public:
  /// Throws InputError if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;  ///< Empty for a device or a pipe, which is written in place.
  std::ofstream stream_;
};

/// Throws InputError if `output` cannot be written, or is the same file as `input`. Changes nothing.
void check_output(const std::filesystem::path& output, const std::filesystem::path& input);

}  // namespace polyglow
