#pragma once

#include <memory>
#include <vector>

#include "app/io/files/input_file.hpp"

namespace polyglow {

/// A zip archive. Faults are InputErrors, without the file's name.
class ZipFile {
 public:
  struct Member {
    std::string name;
    std::size_t size = 0;    ///< When it is unpacked.
    std::size_t offset = 0;  ///< Of its entry in the archive's list.
  };

  explicit ZipFile(const std::filesystem::path& path);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  /// It is unpacked as it is read, so going back starts it again. Its checksum is tested when its last byte
  /// is read. Only the one that was opened last can be used, and only while this lives.
  InputFile open(const Member& member, std::function<void(double)> on_progress);

 private:
  bool read(const Member& member, std::size_t offset, std::span<char> bytes);

  std::unique_ptr<void, int (*)(void*)> archive_;
  std::vector<Member> members_;
  std::size_t position_ = 0;  ///< In the member that is open.
};

}  // namespace polyglow
