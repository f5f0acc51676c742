// What the operating system knows of the machine, the user and this process.
#pragma once

#include <ctime>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// In bytes.
std::size_t installed_memory();
std::string host_name();
/// Its name and version.
std::string describe_system();

std::tm local_time();

/// Each is empty if the user has none.
std::filesystem::path home_folder();
std::filesystem::path cache_folder();
std::filesystem::path config_folder();
std::filesystem::path state_folder();

/// Of the files that register OpenCL drivers. Empty where they are in a registry instead.
std::filesystem::path usual_driver_folder();

int process_id();
/// Each as NAME=value, as prepare_process() found them.
std::vector<std::string> environment_entries();
bool errors_go_to_terminal();
/// For main(): text is in UTF-8, and a limit on the size of files is an error like a full disk.
void prepare_process();
/// For a process that is expected to crash: it leaves no core, and opens no dialog.
void crash_quietly();
/// Kills this process once it has used this much more processor time. 0 lifts the limit. It does nothing on
/// Windows.
void limit_processor_time(std::size_t seconds);
/// For Subprocess::Ending::signal.
std::string describe_signal(int number);

/// POSIX has its own, and the bits of the scenes depend on its rounding.
double bessel_j1(double x);

/// Advice for memory that has not been touched yet.
void prefer_large_pages(std::span<std::byte> memory);

struct LibraryTrial {
  std::string error;  ///< Why it does not load, or empty.
  bool has_symbol = false;
};
/// The library stays loaded.
LibraryTrial try_library(const std::string& name, const char* symbol);

}  // namespace polyglow
