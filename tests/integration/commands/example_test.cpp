// examples/per_thread_interop.cpp checks its own picture.
#include <gmock/gmock.h>

#include "tests/support/json.hpp"

namespace polyglow {
namespace {

TEST(Example, DrawsFromTwoThreadsWithAndWithoutSharing) {
  const XServer server;
  for (const auto& [environment, path] :
       {std::pair{sharing_layer(), "shared"}, {sharing_layer("nobody"), "mapped"}}) {
    const Exit exit = Process({built("per_thread_interop"), "30", "0", "0"}, server.with(environment)).wait();
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_THAT(exit.out, testing::ContainsRegex(std::string("(") + path + " buffer.*){2}30 frames"));
  }
}

}  // namespace
}  // namespace polyglow
