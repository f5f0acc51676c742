#include "app/io/files/input_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <memory>

#include "compute/model/input_error.hpp"

namespace polyglow {

InputFile::InputFile(const std::filesystem::path& path, std::function<void(double)> on_progress)
    : on_progress_(std::move(on_progress)) {
  std::error_code absent;
  if (std::filesystem::exists(path, absent) && !std::filesystem::is_regular_file(path, absent)) {
    throw InputError("this is not a plain file; give the name of a snapshot");
  }
  const auto stream = std::make_shared<std::ifstream>(path, std::ios::binary | std::ios::ate);
  if (!*stream)
    throw InputError(
        fmt::format("cannot open it: {}; check its name", std::generic_category().message(errno)));
  size_ = static_cast<std::size_t>(stream->tellg());
  source_ = [stream](std::size_t offset, std::span<char> bytes) {
    return stream->seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).good();
  };
  if (size_ == 0) throw InputError("the file is empty");
}

void InputFile::require(std::size_t offset, std::size_t bytes, std::string_view what) const {
  if (offset <= size_ && bytes <= size_ - offset) return;
  throw InputError(
      fmt::format("the file ends at byte {}, before the end of its {}; copy or write it again", size_, what));
}

std::string_view InputFile::read(std::size_t offset, std::size_t bytes, std::string_view what) {
  require(offset, bytes, what);
  if (buffer_.size() < bytes) buffer_.resize(bytes);
  if (!source_(offset, {buffer_.data(), bytes}))
    throw InputError(fmt::format("cannot read its {} at byte {}; copy or write it again", what, offset));
  bytes_read_ += bytes;
  if (on_progress_)
    on_progress_(std::min(static_cast<double>(bytes_read_) / static_cast<double>(size_), 1.0));
  return {buffer_.data(), bytes};
}

std::vector<std::filesystem::path> files_beside(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  std::error_code unknown;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), unknown)) {
    if (entry.is_regular_file(unknown)) files.push_back(path.parent_path() / entry.path().filename());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace polyglow
