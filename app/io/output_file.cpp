#include "app/io/output_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <random>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const fs::path& path) {
  return fmt::format("cannot write '{}': {}", path.string(), std::generic_category().message(errno));
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code absent;
  if (fs::is_directory(path, absent)) {
    throw InputError(fmt::format("'{}' is a folder; give the name of a file", path.string()));
  }
  if (!fs::is_other(path, absent)) {
    if (fs::is_symlink(path, absent) && fs::exists(path, absent)) path_ = fs::canonical(path);
    draft_ = path_.parent_path() / fmt::format(".polyglow-{:08x}.part", std::random_device()());
  }
  stream_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
  if (!stream_)
    throw InputError(cannot_write(path) + "; choose a folder that exists and that you may write to");
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!stream_) throw std::runtime_error(cannot_write(path_) + "; free some space or choose another place");
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_) throw std::runtime_error(cannot_write(path_) + "; free some space or choose another place");
  if (!draft_.empty()) fs::rename(draft_, path_);
}

void check_output(const fs::path& output, const fs::path& input) {
  std::error_code absent;
  if (fs::equivalent(output, input, absent)) {
    throw InputError(fmt::format("'{}' is the input; choose another name for the output", output.string()));
  }
  // Opening a pipe would end its reader.
  if (!fs::is_other(output, absent)) const OutputFile trial(output);
}

}  // namespace polyglow
