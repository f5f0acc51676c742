#include "app/io/files/zip_file.hpp"

#include <minizip/unzip.h>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::size_t most_members = 1000;
/// Deflate cannot compress by more than this factor.
constexpr std::size_t largest_ratio = 1032;

[[noreturn]] void throw_damaged_archive() {
  throw InputError("it is a zip archive that is cut short or damaged; copy or write it again");
}

}  // namespace

ZipFile::ZipFile(const std::filesystem::path& path) : archive_(unzOpen64(path.string().c_str()), unzClose) {
  if (!archive_) throw_damaged_archive();
  const std::size_t most_bytes = largest_ratio * InputFile(path).size();
  int status = unzGoToFirstFile(archive_.get());
  for (; status == UNZ_OK; status = unzGoToNextFile(archive_.get())) {
    if (members_.size() == most_members)
      throw InputError("it is an archive of over 1000 files; save the particles' arrays alone");
    unz_file_info64 info{};
    std::array<char, 256> name{};
    if (unzGetCurrentFileInfo64(archive_.get(), &info, name.data(), name.size() - 1, nullptr, 0, nullptr,
                                0) != UNZ_OK ||
        info.uncompressed_size > most_bytes)
      throw_damaged_archive();
    members_.push_back({name.data(), info.uncompressed_size, unzGetOffset64(archive_.get())});
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) throw_damaged_archive();
}

InputFile ZipFile::open(const Member& member, std::function<void(double)> on_progress) {
  position_ = SIZE_MAX;
  return {member.size,
          [this, member](std::size_t offset, std::span<char> bytes) {
            if (!read(member, offset, bytes)) throw_damaged_archive();
            return true;
          },
          std::move(on_progress)};
}

bool ZipFile::read(const Member& member, std::size_t offset, std::span<char> bytes) {
  void* archive = archive_.get();
  if (offset < position_) {
    if (unzSetOffset64(archive, member.offset) != UNZ_OK || unzOpenCurrentFile(archive) != UNZ_OK)
      return false;
    position_ = 0;
  }
  const auto take = [&](std::span<char> part) {
    position_ += part.size();
    return unzReadCurrentFile(archive, part.data(), static_cast<unsigned>(part.size())) == std::ssize(part);
  };
  for (std::string passed; position_ < offset;) {
    passed.resize(std::min<std::size_t>(offset - position_, 65536));
    if (!take(passed)) return false;
  }
  if (bytes.empty()) return true;
  if (!take(bytes)) return false;
  if (position_ == member.size && unzCloseCurrentFile(archive) != UNZ_OK) throw_damaged_archive();
  return true;
}

}  // namespace polyglow
