#include <io.h>
#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <utility>

#include "platform/subprocess.hpp"

namespace polyglow {
namespace {

constexpr DWORD pipe_bytes = 1U << 20U;

HANDLE handle_of(int descriptor) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
}

std::wstring widened(const std::string& text) {
  return std::filesystem::path(text).wstring();
}

/// As the C runtime of the child takes it apart again. Backslashes count double only before a quote.
std::wstring quoted_argument(const std::string& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : widened(argument)) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L"\" ";
}

void make_pipe(int& reading, int& writing) {
  HANDLE from = nullptr;
  HANDLE to = nullptr;
  if (CreatePipe(&from, &to, nullptr, pipe_bytes) == 0)
    throw std::system_error(std::make_error_code(std::errc::too_many_files_open), "cannot make a pipe");
  reading = _open_osfhandle(reinterpret_cast<intptr_t>(from), 0);
  writing = _open_osfhandle(reinterpret_cast<intptr_t>(to), 0);
}

HANDLE inheritable(int descriptor) {
  SetHandleInformation(handle_of(descriptor), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return handle_of(descriptor);
}

}  // namespace

Subprocess::Stream::~Stream() {
  if (descriptor >= 0) _close(descriptor);
}

Subprocess::Subprocess(const std::vector<std::string>& arguments,
                       const std::map<std::string, std::string>& environment, bool fed) {
  std::wstring line;
  for (const std::string& argument : arguments) line += quoted_argument(argument);
  std::wstring block;
  for (const std::string& entry : environment_with(environment)) block += widened(entry) + L'\0';

  // A child inherits every handle that is inheritable, so only one child's may be at a time.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::array<Stream, 3> far_ends;
  for (std::size_t i = 0; i < streams_.size(); ++i)
    make_pipe(streams_.at(i).descriptor, far_ends.at(i).descriptor);
  make_pipe(far_ends[2].descriptor, input_.descriptor);
  DWORD mode = PIPE_NOWAIT;
  SetNamedPipeHandleState(handle_of(input_.descriptor), &mode, nullptr, nullptr);
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdOutput = inheritable(far_ends[0].descriptor);
  start.hStdError = inheritable(far_ends[1].descriptor);
  start.hStdInput = inheritable(far_ends[2].descriptor);
  PROCESS_INFORMATION child{};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE,
                     CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP, block.data(), nullptr, &start,
                     &child) == 0) {
    const std::errc cause = GetLastError() == ERROR_FILE_NOT_FOUND ? std::errc::no_such_file_or_directory
                                                                   : std::errc::permission_denied;
    throw std::system_error(std::make_error_code(cause), "cannot start " + arguments.at(0));
  }
  CloseHandle(child.hThread);
  id_ = static_cast<int>(child.dwProcessId);
  process_ = child.hProcess;
  if (!fed) end_feed();
}

Subprocess::~Subprocess() {
  // One that is stuck in a kernel driver may never die.
  if (!ending_ && TerminateProcess(process_, 1) != 0) WaitForSingleObject(process_, 2000);
  CloseHandle(process_);
}

bool Subprocess::collect(int milliseconds) {
  bool any = false;
  for (Stream& stream : streams_) {
    std::array<char, 4096> bytes{};
    DWORD count = 0;
    HANDLE pipe = handle_of(stream.descriptor);
    if (PeekNamedPipe(pipe, nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0 ||
        ReadFile(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) == 0)
      continue;
    // The C runtime ends lines with two characters.
    stream.add({bytes.data(), std::remove(bytes.data(), bytes.data() + count, '\r')});
    any = true;
  }
  if (!any) WaitForSingleObject(process_, static_cast<DWORD>(milliseconds));
  return any;
}

std::optional<Subprocess::Ending> Subprocess::reap() const {
  DWORD code = 0;
  if (WaitForSingleObject(process_, 0) != WAIT_OBJECT_0 || GetExitCodeProcess(process_, &code) == 0)
    return std::nullopt;
  // From here up are the codes of exceptions.
  return code >= 0xC0000000U ? Ending{1, static_cast<int>(code)} : Ending{static_cast<int>(code)};
}

std::optional<std::size_t> Subprocess::feed(std::span<const std::uint8_t> bytes, double seconds) {
  collect(0);
  DWORD sent = 0;
  if (WriteFile(handle_of(input_.descriptor), bytes.data(),
                static_cast<DWORD>(std::min<std::size_t>(bytes.size(), pipe_bytes / 16)), &sent,
                nullptr) == 0)
    return std::nullopt;
  if (sent == 0 && seconds > 0) Sleep(1);
  return sent;
}

void Subprocess::end_feed() const {
  if (input_.descriptor >= 0) _close(std::exchange(input_.descriptor, -1));
}

void Subprocess::interrupt() const {
  if (!ending_ && GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(id_)) == 0)
    TerminateProcess(process_, 1);
}

std::string own_program() {
  std::wstring path(32768, 0);
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return std::filesystem::path(path).string();
}

}  // namespace polyglow
