#include "app/io/files/output_file.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <random>

#include "compute/model/input_error.hpp"
#include "platform/file.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

std::string cannot_write(const fs::path& path) {
  return fmt::format("cannot write '{}': {}", path.string(), std::generic_category().message(errno));
}

/// Returns the file to replace. For a symbolic link that is its target, so that the link stays a link.
fs::path destination(const fs::path& path) {
  std::error_code absent;
  return fs::is_symlink(path, absent) && fs::is_regular_file(path, absent) && !is_stream(path)
             ? fs::canonical(path)
             : path;
}

std::string hidden_prefix(const fs::path& path) {
  return fmt::format(".{}.polyglow-", path.filename().string().substr(0, 200));
}

/// Returns whether `name` is a temporary file of `path`. For the first file of a numbered series, those of
/// the other numbers count too.
bool is_temporary_of(std::string name, const fs::path& path) {
  const std::string prefix = hidden_prefix(path);
  constexpr std::string_view first_number = "_000000";
  if (const std::size_t at = prefix.rfind(first_number); at < name.size() && name[at] == '_')
    name.replace(at, name.find_first_not_of("0123456789", at + 1) - at, first_number);
  return name.starts_with(prefix) && name.ends_with(".part");
}

void remove_abandoned_temporaries(const fs::path& path) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    const fs::path& temporary = entry.path();
    if (is_temporary_of(temporary.filename().string(), path)) remove_if_abandoned(temporary);
  }
}

}  // namespace

void throw_write_failure(const fs::path& path) {
  throw std::runtime_error(cannot_write(path) + "; free some space or choose another place");
}

std::string time_stamp() {
  return fmt::format("{:%Y%m%d-%H%M%S}", local_time());
}

fs::path hidden_beside(const fs::path& output, std::string_view purpose) {
  const fs::path path = destination(output);
  return path.parent_path() / hidden_prefix(path).append(purpose);
}

bool is_stream(const fs::path& path) {
  // A shell may have pointed these at a file, which is then not ours to replace.
  std::error_code absent;
  return path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd" ||
         fs::is_other(path, absent);
}

OutputFile::OutputFile(const fs::path& path) : path_(destination(path)) {
  std::error_code absent;
  const fs::file_status old = fs::status(path_, absent);
  if (fs::is_directory(old) || !path_.has_filename()) {
    throw InputError(fmt::format("'{}' is a folder; give the name of a file", path.string()));
  }
  if (old.type() == fs::file_type::none || (fs::exists(old) && !may_write(path_)))
    throw InputError(cannot_write(path) + "; choose another name");
  if (is_stream(path_)) {
    descriptor_ = open_stream(path_);
  } else {
    temporary_ = hidden_beside(path_, fmt::format("{:08x}.part", std::random_device()()));
    descriptor_ = create_temporary(temporary_);
  }
  if (descriptor_ < 0)
    throw InputError(cannot_write(path) + "; choose a folder that exists and that you may write to");
  if (!temporary_.empty() && fs::exists(old)) fs::permissions(temporary_, old.permissions(), absent);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!temporary_.empty()) {
    // A library that failed may still have it open, which would keep its space.
    fs::resize_file(temporary_, 0, ignored);
    fs::remove(temporary_, ignored);
  }
  close_descriptor(descriptor_);
}

void OutputFile::fail() const {
  throw_write_failure(path_);
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  flush();
  if (!write_all_at(descriptor_, offset, bytes)) fail();
}

void OutputFile::flush() {
  if (!write_all(descriptor_, pending_)) fail();
  pending_.clear();
}

void OutputFile::sync() {
  flush();
  if (!temporary_.empty() && !sync_descriptor(descriptor_)) fail();
}

void OutputFile::commit() {
  flush();
  if (!temporary_.empty() && !replace_with_temporary(path_, temporary_)) fail();
  temporary_.clear();
}

void write_together(std::span<const fs::path> paths,
                    const std::function<void(OutputFile&, std::size_t)>& write) {
  std::deque<OutputFile> files;
  for (const fs::path& path : paths) {
    OutputFile& file = files.emplace_back(path);
    write(file, files.size() - 1);
    file.sync();
  }
  for (OutputFile& file : files) file.commit();
}

bool is_among(const fs::path& path, std::span<const fs::path> files) {
  std::error_code absent;
  return std::ranges::any_of(files, [&](const fs::path& file) { return fs::equivalent(path, file, absent); });
}

void check_not_input(const fs::path& output, std::span<const fs::path> inputs) {
  if (is_among(output, inputs))
    throw InputError(fmt::format("'{}' is the input; choose another name for the output", output.string()));
}

void check_output(const fs::path& output) {
  // Opening and closing a pipe would give its reader an end of file.
  if (is_stream(output)) return;
  const OutputFile trial(output);
  remove_abandoned_temporaries(destination(output));
}

}  // namespace polyglow
