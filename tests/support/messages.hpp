#pragma once

#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace polyglow {

/// Expects that exit status, no standard output, and a final one-line error message that contains `words`.
inline void expect_one_message(const Exit& exit, int status, const std::string& words) {
  EXPECT_EQ(exit.status, status) << exit.err;
  EXPECT_EQ(exit.out, "");
  const std::size_t start = exit.err.find("polyglow: ");
  ASSERT_NE(start, std::string::npos) << exit.err;
  EXPECT_THAT(exit.err.substr(start), testing::HasSubstr(words));
  EXPECT_EQ(exit.err.find('\n', start), exit.err.size() - 1) << exit.err;
}

}  // namespace polyglow
