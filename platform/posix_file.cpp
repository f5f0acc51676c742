#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "platform/file.hpp"

namespace polyglow {

bool may_write(const std::filesystem::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

int create_temporary(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
  if (descriptor >= 0) flock(descriptor, LOCK_EX | LOCK_NB);
  return descriptor;
}

int join_temporary(const std::filesystem::path& path) {
  // Unless its writes are synchronous, an NFS client may widen them to whole pages, and so overwrite what
  // another machine has written next to them.
  struct statfs system {};
  const bool on_nfs = statfs(path.c_str(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
  return open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | (on_nfs ? O_DSYNC : 0));
}

int open_stream(const std::filesystem::path& path) {
  // If these were opened anew and led to a file, it would have two write positions, and what the program
  // prints would overwrite this output.
  if (path == "/dev/stdout" || path == "/dev/stderr")
    return fcntl(path == "/dev/stdout" ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  return open(path.c_str(), O_WRONLY | O_CLOEXEC | O_APPEND);
}

void close_descriptor(int descriptor) {
  close(descriptor);
}

int open_lock(const std::filesystem::path& path) {
  for (;;) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_CREAT | O_NOFOLLOW, 0666);
    if (descriptor < 0) return -1;
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor);
      errno = EWOULDBLOCK;
      return -1;
    }
    // The last holder may have removed the file meanwhile.
    struct stat held {};
    if (fstat(descriptor, &held) != 0 || held.st_nlink > 0) return descriptor;
    close(descriptor);
  }
}

void close_lock(const std::filesystem::path& path, int descriptor) {
  unlink(path.c_str());
  close(descriptor);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes) {
  return lseek(descriptor, static_cast<off_t>(offset), SEEK_SET) >= 0 && write_all(descriptor, bytes);
}

bool sync_descriptor(int descriptor) {
  return fsync(descriptor) == 0 || errno == EINVAL;
}

bool replace_with_temporary(const std::filesystem::path& path, const std::filesystem::path& temporary) {
  return std::rename(temporary.c_str(), path.c_str()) == 0;
}

void remove_if_abandoned(const std::filesystem::path& temporary) {
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(temporary.c_str());
  close(descriptor);
}

}  // namespace polyglow
