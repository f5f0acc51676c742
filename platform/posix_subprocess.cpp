#include "platform/subprocess.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>
#include <utility>

namespace polyglow {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace

Subprocess::Stream::~Stream() {
  if (descriptor >= 0) close(descriptor);
}

Subprocess::Subprocess(const std::vector<std::string>& arguments,
                       const std::map<std::string, std::string>& environment, bool fed) {
  std::vector<std::string> words = arguments;
  std::vector<std::string> entries = environment_with(environment);
  std::array<Stream, 3> far_ends;
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    std::array<int, 2> pipe{};
    if (pipe2(pipe.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    streams_.at(i).descriptor = pipe[0];
    far_ends.at(i).descriptor = pipe[1];
  }
  // Writing to a socket that has been closed need raise no SIGPIPE.
  std::array<int, 2> ends{-1, -1};
  if (fed && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  input_.descriptor = ends[0];
  far_ends[2].descriptor = ends[1];
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, fed ? POSIX_SPAWN_SETPGROUP : 0);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (fed) posix_spawn_file_actions_adddup2(&files, far_ends[2].descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, far_ends[0].descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, far_ends[1].descriptor, STDERR_FILENO);
  const int error = posix_spawnp(&id_, words.at(0).c_str(), &files, &attributes, pointers_to(words).data(),
                                 pointers_to(entries).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);
}

Subprocess::~Subprocess() {
  if (ending_) return;
  kill(id_, SIGKILL);
  // One that is stuck in a kernel driver may never die.
  for (int tries = 0; tries < 200 && waitpid(id_, nullptr, WNOHANG) == 0; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

bool Subprocess::collect(int milliseconds) {
  std::array polled{pollfd{streams_[0].descriptor, POLLIN, 0}, pollfd{streams_[1].descriptor, POLLIN, 0}};
  if (poll(polled.data(), polled.size(), milliseconds) <= 0) return false;
  for (std::size_t i = 0; i < polled.size(); ++i) {
    if (polled.at(i).revents == 0) continue;
    Stream& stream = streams_.at(i);
    std::array<char, 4096> bytes{};
    const ssize_t count = read(stream.descriptor, bytes.data(), bytes.size());
    if (count > 0) stream.add({bytes.data(), static_cast<std::size_t>(count)});
    if (count == 0) close(std::exchange(stream.descriptor, -1));
  }
  return true;
}

std::optional<Subprocess::Ending> Subprocess::reap() const {
  int status = 0;
  if (waitpid(id_, &status, WNOHANG) != id_) return std::nullopt;
  return WIFEXITED(status) ? Ending{WEXITSTATUS(status)} : Ending{1, WTERMSIG(status)};
}

std::optional<std::size_t> Subprocess::feed(std::span<const std::uint8_t> bytes, double seconds) {
  collect(0);
  pollfd room{input_.descriptor, POLLOUT, 0};
  poll(&room, 1, static_cast<int>(1000 * seconds));
  const ssize_t sent = send(input_.descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent < 0 && errno != EAGAIN && errno != EINTR) return std::nullopt;
  return std::max<ssize_t>(sent, 0);
}

void Subprocess::end_feed() const {
  shutdown(input_.descriptor, SHUT_WR);
}

void Subprocess::interrupt() const {
  if (!ending_) kill(id_, SIGTERM);
}

std::string own_program() {
  std::error_code unknown;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", unknown);
  // The link still works once the file has been replaced, but gives the process a poorer name.
  return std::filesystem::exists(path, unknown) ? path.string() : "/proc/self/exe";
}

}  // namespace polyglow
