#include <dlfcn.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>

#include "platform/signals.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

/// Returns the folder that an environment variable names, or an empty path unless that is absolute.
std::filesystem::path folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value == '/' ? value : "";
}

std::filesystem::path user_folder(const char* variable, const char* in_home) {
  if (auto chosen = folder_in(variable); !chosen.empty()) return chosen;
  return home_folder().empty() ? "" : home_folder() / in_home;
}

std::size_t page_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// Gives advice on the whole pages within the memory. A kernel that does not know the advice ignores it.
void advise_on_pages(std::span<std::byte> memory, int advice) {
  const std::size_t page = page_bytes();
  void* start = memory.data();
  std::size_t bytes = memory.size();
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes / page * page, advice);
}

}  // namespace

std::size_t installed_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::vector<std::size_t> allowed_cores() {
  cpu_set_t set{};
  sched_getaffinity(getpid(), sizeof set, &set);
  std::vector<std::size_t> cores;
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set) != 0) cores.push_back(core);
  }
  return cores;
}

std::string describe_system() {
  utsname kernel{};
  uname(&kernel);
  std::string name = "Linux";
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with("PRETTY_NAME=\"")) name = line.substr(13, line.size() - 14);
  }
  return fmt::format("{}, kernel {}, {}", name, kernel.release, kernel.machine);
}

std::tm local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  return parts;
}

std::filesystem::path home_folder() {
  return folder_in("HOME");
}

std::filesystem::path cache_folder() {
  return user_folder("XDG_CACHE_HOME", ".cache");
}

std::filesystem::path config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config");
}

std::filesystem::path state_folder() {
  return user_folder("XDG_STATE_HOME", ".local/state");
}

std::filesystem::path usual_driver_folder() {
  return "/etc/OpenCL/vendors";
}

std::string file_manager_command() {
  return "xdg-open";
}

const char* nvml_library() {
  return "libnvidia-ml.so.1";
}

int process_id() {
  return getpid();
}

std::vector<std::string> environment_entries() {
  // Debian's OpenCL loader truncates OPENCL_LAYERS in place, and a child must get the whole value. So the
  // first call makes a copy.
  static const std::vector<std::string> at_start = [] {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
    return entries;
  }();
  return at_start;
}

bool errors_go_to_terminal() {
  return isatty(STDERR_FILENO) == 1;
}

void prepare_process() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  ignored_at_start(SIGHUP);
  environment_entries();
}

void crash_quietly() {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
}

void limit_processor_time(std::size_t seconds) {
  const itimerval limit{{}, {static_cast<std::time_t>(seconds), 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

std::string describe_signal(int number) {
  return fmt::format("signal {} ({})", number, strsignal(number));
}

double bessel_j1(double x) {
  return ::j1(x);
}

void prefer_large_pages(std::span<std::byte> memory) {
  advise_on_pages(memory, MADV_HUGEPAGE);
}

void map_pages(std::span<std::byte> memory) {
  advise_on_pages(memory, MADV_POPULATE_WRITE);
}

LibraryTrial try_library(const std::string& name, const char* symbol) {
  void* loaded = dlopen(name.c_str(), RTLD_LAZY);
  if (loaded == nullptr) return {dlerror()};
  return {{}, dlsym(loaded, symbol) != nullptr};
}

void* library_function(const char* library, const char* name) {
  void* loaded = dlopen(library, RTLD_LAZY);
  return loaded != nullptr ? dlsym(loaded, name) : nullptr;
}

}  // namespace polyglow
