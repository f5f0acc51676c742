// What the operating system knows of the machine, the user and this process.
#pragma once

#include <ctime>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// Returns the machine's physical memory, in bytes.
std::size_t installed_memory();
std::string host_name();
/// Returns the numbers of the cores on which this process may run, which a launcher may have limited.
std::vector<std::size_t> allowed_cores();
/// Returns the name and version of the operating system.
std::string describe_system();

std::tm local_time();

/// Each of these returns an empty path if the user has no such folder.
std::filesystem::path home_folder();
std::filesystem::path cache_folder();
std::filesystem::path config_folder();
std::filesystem::path state_folder();

/// Returns the folder of the .icd files that register OpenCL drivers. It is empty on Windows, which uses its
/// registry.
std::filesystem::path usual_driver_folder();

/// Returns the program that opens a folder on the desktop.
std::string file_manager_command();
/// Returns the file name of NVIDIA's management library.
const char* nvml_library();

int process_id();
/// Returns the environment as NAME=value entries. On Linux, they are those that the first call found.
std::vector<std::string> environment_entries();
bool errors_go_to_terminal();
/// main() calls this first. On Linux, it saves the environment, and makes a limit on file size an error like
/// a full disk. On Windows, it selects UTF-8.
void prepare_process();
/// A process that is expected to crash calls this, so that it leaves no core dump and opens no dialog.
void crash_quietly();
/// Kills this process once it has used this much more processor time. 0 lifts the limit. It does nothing on
/// Windows.
void limit_processor_time(std::size_t seconds);
/// Describes Subprocess::Ending::signal for a message, as in "signal 11 (Segmentation fault)".
std::string describe_signal(int number);

/// The Bessel function J1. POSIX systems use their own j1(), since the generated scenes depend on its exact
/// rounding.
double bessel_j1(double x);

/// Asks the system for huge pages. It helps only for memory that has not been touched yet.
void prefer_large_pages(std::span<std::byte> memory);
/// Asks the system to provide the pages of that memory now, which it would otherwise do at each first write.
void map_pages(std::span<std::byte> memory);

struct LibraryTrial {
  std::string error;  ///< It says why the library does not load, or is empty.
  bool has_symbol = false;
};
/// Loads a shared library, and looks for a symbol in it. The library stays loaded.
LibraryTrial try_library(const std::string& name, const char* symbol);
/// Returns a function of a shared library, or null if there is no such library or function. The library stays
/// loaded.
void* library_function(const char* library, const char* name);

}  // namespace polyglow
