// Runs child processes for tests: the program, other tools and an X server.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <vector>

#include "tests/support/scratch.hpp"

namespace polyglow {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

/// Returns the path of a file that the build put beside the test program.
std::string built(const std::string& name);

/// Polls until the condition holds. Returns false if it still does not hold after 90 seconds.
bool eventually(const std::function<bool()>& condition);

struct Exit {
  int status = 0;  ///< If a signal killed the process, this is 128 plus the signal's number.
  std::string out;
  std::string err;
  std::size_t peak_bytes = 0;  ///< The most memory that it, or any one of its descendants, had resident.
};

/// A child process. The destructor terminates it if it is still running.
class Process {
 public:
  /// The child inherits this process's environment, without OPENCL_LAYERS and with `environment` added.
  explicit Process(const Arguments& command, const Environment& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] std::string out() const { return contents(logs_ / "out"); }
  [[nodiscard]] std::string err() const { return contents(logs_ / "err"); }
  void signal(int number) const;
  Exit wait();

 private:
  Scratch logs_;
  pid_t id_ = 0;
};

Arguments operator+(Arguments first, const Arguments& second);
Exit run_polyglow(const Arguments& arguments, const Environment& environment = {});

/// Starts an X server for the test, unless POLYGLOW_TEST_DISPLAY names one to use.
class XServer {
 public:
  XServer();
  [[nodiscard]] Environment with(Environment environment = {}) const;

 private:
  std::unique_ptr<Process> server_;
  std::string display_;
};

}  // namespace polyglow
