#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "platform/file.hpp"

namespace polyglow {
namespace {

void set_errno() {
  const DWORD error = GetLastError();
  errno = error == ERROR_PATH_NOT_FOUND || error == ERROR_FILE_NOT_FOUND ? ENOENT
          : error == ERROR_DISK_FULL                                     ? ENOSPC
                                                                         : EACCES;
}

/// Opens the file with full sharing, so that a library can write it too, and so that it can be renamed while
/// open.
int open_shared(const std::filesystem::path& path, DWORD disposition) {
  HANDLE file =
      CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file != INVALID_HANDLE_VALUE) return _open_osfhandle(reinterpret_cast<intptr_t>(file), _O_WRONLY);
  set_errno();
  return -1;
}

}  // namespace

bool may_write(const std::filesystem::path& path) {
  return _waccess(path.c_str(), 2) == 0;
}

int create_temporary(const std::filesystem::path& path) {
  return open_shared(path, CREATE_NEW);
}

int join_temporary(const std::filesystem::path& path) {
  return open_shared(path, OPEN_EXISTING);
}

int open_stream(const std::filesystem::path& path) {
  if (path != "/dev/stdout" && path != "/dev/stderr") return open_shared(path, OPEN_EXISTING);
  const int descriptor = _dup(path == "/dev/stdout" ? 1 : 2);
  if (descriptor >= 0) _setmode(descriptor, _O_BINARY);
  return descriptor;
}

void close_descriptor(int descriptor) {
  _close(descriptor);
}

int open_lock(const std::filesystem::path& path) {
  HANDLE file =
      CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (file != INVALID_HANDLE_VALUE) return _open_osfhandle(reinterpret_cast<intptr_t>(file), _O_WRONLY);
  errno = GetLastError() == ERROR_SHARING_VIOLATION ? EWOULDBLOCK : EACCES;
  return -1;
}

void close_lock(const std::filesystem::path& /*path*/, int descriptor) {
  _close(descriptor);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const int written = _write(descriptor, bytes.data(),
                               static_cast<unsigned>(std::min<std::size_t>(bytes.size(), 1U << 30U)));
    if (written <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes) {
  return _lseeki64(descriptor, static_cast<std::int64_t>(offset), SEEK_SET) >= 0 &&
         write_all(descriptor, bytes);
}

bool sync_descriptor(int descriptor) {
  return _commit(descriptor) == 0;
}

bool replace_with_temporary(const std::filesystem::path& path, const std::filesystem::path& temporary) {
  if (MoveFileExW(temporary.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return true;
  set_errno();
  return false;
}

void remove_if_abandoned(const std::filesystem::path& temporary) {
  // With no sharing, this fails while another process has it open.
  HANDLE file =
      CreateFileW(temporary.c_str(), DELETE, 0, nullptr, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (file != INVALID_HANDLE_VALUE) CloseHandle(file);
}

}  // namespace polyglow
