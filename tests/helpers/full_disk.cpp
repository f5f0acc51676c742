// A library for LD_PRELOAD that makes writing fail as on a full disk, for every file whose path starts with
// the value of FULL_DISK.
#include <dlfcn.h>
#include <sys/types.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace {

bool is_full(int descriptor) {
  const char* start = std::getenv("FULL_DISK");
  std::error_code closed;
  const std::string path =
      std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), closed);
  return start != nullptr && path.starts_with(start);
}

template <typename... Arguments>
ssize_t write_unless_full(const char* name, int descriptor, Arguments... arguments) {
  if (!is_full(descriptor))
    return reinterpret_cast<ssize_t (*)(int, Arguments...)>(dlsym(RTLD_NEXT, name))(descriptor, arguments...);
  errno = ENOSPC;
  return -1;
}

}  // namespace

// The C library's names are given as labels, since its headers declare them with other parameters.
ssize_t own_write(int descriptor, const void* data, std::size_t bytes) asm("write");
ssize_t own_pwrite(int descriptor, const void* data, std::size_t bytes, off_t offset) asm("pwrite");
ssize_t own_pwrite64(int descriptor, const void* data, std::size_t bytes, off_t offset) asm("pwrite64");

[[gnu::visibility("default")]] ssize_t own_write(int descriptor, const void* data, std::size_t bytes) {
  return write_unless_full("write", descriptor, data, bytes);
}

[[gnu::visibility("default")]] ssize_t own_pwrite(int descriptor, const void* data, std::size_t bytes,
                                                  off_t offset) {
  return write_unless_full("pwrite", descriptor, data, bytes, offset);
}

[[gnu::visibility("default")]] ssize_t own_pwrite64(int descriptor, const void* data, std::size_t bytes,
                                                    off_t offset) {
  return write_unless_full("pwrite64", descriptor, data, bytes, offset);
}
