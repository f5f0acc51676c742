#include "platform/child_process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "platform/system.hpp"

namespace polyglow {
namespace {

[[noreturn]] void be_child(int descriptor, const ChildProcess::Serve& serve,
                           std::span<std::byte> shared) noexcept {
  // Drivers and MPI install handlers that would report a crash as the whole program's.
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF})
    static_cast<void>(std::signal(number, SIG_DFL));
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  crash_quietly();
  Channel channel(descriptor);
  serve(channel, shared);
  _exit(0);
}

}  // namespace

bool Channel::pour(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
  return true;
}

bool Channel::fill(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = recv(descriptor_, bytes.data(), bytes.size(), MSG_WAITALL);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return true;
}

ChildProcess::ChildProcess(const Serve& serve, std::size_t shared_bytes) {
  void* memory = mmap(nullptr, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  shared_ = {static_cast<std::byte*>(memory), shared_bytes};
  std::array<int, 2> ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) id_ = fork();
  const int error = errno;
  if (id_ <= 0) close(ends[0]);
  if (id_ == 0) be_child(ends[1], serve, shared_);
  close(ends[1]);
  if (id_ < 0) {
    munmap(memory, shared_bytes);
    throw std::system_error(error, std::generic_category(), "cannot start a process to read the file");
  }
  descriptor_ = ends[0];
  channel_ = Channel(descriptor_);
}

ChildProcess::~ChildProcess() {
  close(descriptor_);
  munmap(shared_.data(), shared_.size());
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void ChildProcess::allow_seconds(int seconds) {
  const itimerval limit{{}, {seconds, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

}  // namespace polyglow
