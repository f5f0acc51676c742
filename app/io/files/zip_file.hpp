#pragma once

#include <memory>
#include <vector>

#include "app/io/files/input_file.hpp"

namespace polyglow {

/// Reads a zip archive. Failures are InputErrors, without the file's name.
class ZipFile {
 public:
  struct Member {
    std::string name;
    std::size_t size = 0;    ///< The unpacked size, in bytes.
    std::size_t offset = 0;  ///< The position of its entry in the archive's directory.
  };

  explicit ZipFile(const std::filesystem::path& path);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  /// Opens a member, which is unpacked as it is read, so seeking backwards starts again from its beginning.
  /// Its checksum is tested when its last byte is read. Only the member that was opened last can be used, and
  /// only while the archive lives.
  InputFile open(const Member& member, std::function<void(double)> on_progress);

 private:
  bool read(const Member& member, std::size_t offset, std::span<char> bytes);

  std::unique_ptr<void, int (*)(void*)> archive_;
  std::vector<Member> members_;
  std::size_t position_ = 0;  ///< The position within the member that is open.
};

}  // namespace polyglow
