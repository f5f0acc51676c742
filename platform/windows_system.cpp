#include <fmt/format.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <clocale>
#include <cmath>

#include "platform/system.hpp"

namespace polyglow {
namespace {

std::filesystem::path folder_in(const wchar_t* variable) {
  const wchar_t* value = _wgetenv(variable);
  return value != nullptr ? value : L"";
}

}  // namespace

std::size_t installed_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

std::string host_name() {
  std::array<char, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  GetComputerNameA(name.data(), &size);
  return name.data();
}

std::vector<std::size_t> allowed_cores() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  std::vector<std::size_t> cores;
  for (std::size_t core = 0; own != 0; ++core, own >>= 1U) {
    if ((own & 1U) != 0) cores.push_back(core);
  }
  return cores;
}

std::string describe_system() {
  std::array<char, 64> build{};
  auto size = static_cast<DWORD>(build.size());
  RegGetValueA(HKEY_LOCAL_MACHINE, R"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)", "CurrentBuild",
               RRF_RT_REG_SZ, nullptr, build.data(), &size);
  return fmt::format("Windows, build {}", build.data());
}

std::tm local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_s(&parts, &now);
  return parts;
}

std::filesystem::path home_folder() {
  return folder_in(L"USERPROFILE");
}

std::filesystem::path cache_folder() {
  return folder_in(L"LOCALAPPDATA");
}

std::filesystem::path config_folder() {
  return folder_in(L"APPDATA");
}

std::filesystem::path state_folder() {
  return cache_folder();
}

std::filesystem::path usual_driver_folder() {
  return {};
}

std::string file_manager_command() {
  return (folder_in(L"SystemRoot") / "explorer.exe").string();
}

const char* nvml_library() {
  return "nvml.dll";
}

int process_id() {
  return static_cast<int>(GetCurrentProcessId());
}

std::vector<std::string> environment_entries() {
  std::vector<std::string> entries;
  wchar_t* block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != 0; entry += std::wcslen(entry) + 1)
    entries.push_back(std::filesystem::path(entry).string());
  FreeEnvironmentStringsW(block);
  return entries;
}

bool errors_go_to_terminal() {
  return _isatty(2) != 0;
}

void prepare_process() {
  // The program's manifest selects UTF-8 for its arguments and file names.
  SetConsoleOutputCP(CP_UTF8);
  static_cast<void>(std::setlocale(LC_CTYPE, ".UTF-8"));
}

void crash_quietly() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

void limit_processor_time(std::size_t /*seconds*/) {}

std::string describe_signal(int number) {
  return fmt::format("exception {:#x}", static_cast<unsigned>(number));
}

double bessel_j1(double x) {
  return std::cyl_bessel_j(1.0, x);
}

/// Windows gives large pages only to privileged programs.
void prefer_large_pages(std::span<std::byte> /*memory*/) {}

void map_pages(std::span<std::byte> /*memory*/) {}

LibraryTrial try_library(const std::string& name, const char* symbol) {
  HMODULE loaded = LoadLibraryW(std::filesystem::path(name).c_str());
  if (loaded == nullptr) return {std::system_category().message(static_cast<int>(GetLastError()))};
  return {{}, GetProcAddress(loaded, symbol) != nullptr};
}

void* library_function(const char* library, const char* name) {
  HMODULE loaded = LoadLibraryExA(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return loaded != nullptr ? reinterpret_cast<void*>(GetProcAddress(loaded, name)) : nullptr;
}

}  // namespace polyglow
