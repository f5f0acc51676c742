// Windows cannot copy a process, so the function runs on a thread, at the other end of a named pipe.
#include <fmt/format.h>
#include <io.h>
#include <windows.h>

#include <random>
#include <system_error>

#include "platform/child_process.hpp"

namespace polyglow {

bool Channel::pour(std::span<const std::byte> bytes) const {
  const auto size = static_cast<int>(bytes.size());
  return size == 0 || _write(descriptor_, bytes.data(), static_cast<unsigned>(size)) == size;
}

bool Channel::fill(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const int got = _read(descriptor_, bytes.data(), static_cast<unsigned>(bytes.size()));
    if (got <= 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
  return true;
}

ChildProcess::ChildProcess(const Serve& serve, std::size_t shared_bytes) : memory_(shared_bytes) {
  shared_ = memory_;
  const std::string name =
      fmt::format(R"(\\.\pipe\polyglow-{}-{})", GetCurrentProcessId(), std::random_device()());
  HANDLE own =
      CreateNamedPipeA(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                       PIPE_REJECT_REMOTE_CLIENTS, 1, Channel::longest, Channel::longest, 0, nullptr);
  HANDLE other =
      CreateFileA(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  if (own == INVALID_HANDLE_VALUE || other == INVALID_HANDLE_VALUE) {
    CloseHandle(own);
    CloseHandle(other);
    throw std::system_error(std::make_error_code(std::errc::too_many_files_open),
                            "cannot make a pipe to read the file");
  }
  descriptor_ = _open_osfhandle(reinterpret_cast<intptr_t>(own), 0);
  channel_ = Channel(descriptor_);
  thread_ =
      std::jthread([serve, shared = shared_, end = _open_osfhandle(reinterpret_cast<intptr_t>(other), 0)] {
        try {
          Channel channel(end);
          serve(channel, shared);
        } catch (...) {  // NOLINT(bugprone-empty-catch)
          // The other end sees what it would of a crash.
        }
        _close(end);
      });
}

ChildProcess::~ChildProcess() {
  _close(descriptor_);
}

/// A thread cannot be ended safely.
void ChildProcess::allow_seconds(int /*seconds*/) {}

}  // namespace polyglow
