// Runs the program as ranks of Open MPI, over TCP on the loopback interface.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace polyglow {

inline Arguments mpirun() {
  // Open MPI leaks memory from places that a suppression cannot name, so sanitized ranks skip the leak check.
  return {"env",
          "ASAN_OPTIONS=detect_leaks=0",
          "timeout",
          "200",
          "mpirun",
          "--allow-run-as-root",
          "--oversubscribe",
          "--bind-to",
          "none",
          "--quiet",
          "--mca",
          "pml",
          "ob1",
          "--mca",
          "btl",
          "tcp,self",
          "--mca",
          "btl_tcp_if_include",
          "lo",
          "--mca",
          "oob_tcp_if_include",
          "lo"};
}

/// Returns mpirun's arguments for `count` ranks that run the program. A ":" joins several such groups.
inline Arguments ranks(int count, const Arguments& command, const Environment& environment = {}) {
  Arguments words{"-n", std::to_string(count), "env"};
  for (const auto& [name, value] : environment) words.emplace_back(name).append("=").append(value);
  return words + Arguments{built("polyglow")} + command;
}

inline std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// Expects the job to end with that status, and only one of its ranks to print a message.
inline void expect_one_message(const Arguments& job, int status, const std::string& words) {
  const Exit exit = Process(mpirun() + job).wait();
  EXPECT_EQ(exit.status, status) << exit.err;
  EXPECT_EQ(occurrences(exit.err, "polyglow: "), 1) << exit.err;
  EXPECT_THAT(exit.err, testing::HasSubstr(words));
}

}  // namespace polyglow
