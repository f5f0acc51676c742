#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <vector>

#include "tests/support/scratch.hpp"

namespace polyglow {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

/// The path of something that the build put beside the tests.
std::string built(const std::string& name);

/// Polls until the condition holds, and returns false if a generous time runs out first.
bool eventually(const std::function<bool()>& condition);

struct Exit {
  int status = 0;  ///< 128 plus the signal, if killed.
  std::string out;
  std::string err;
};

/// A child process, terminated if it is still running at the end.
class Process {
 public:
  /// `environment` adds to this process's.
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

/// An X server of the test's own, or the one that POLYGLOW_TEST_DISPLAY names.
class XServer {
 public:
  XServer();
  [[nodiscard]] Environment with(Environment environment = {}) const;

 private:
  std::unique_ptr<Process> server_;
  std::string display_;
};

}  // namespace polyglow
