#include "compute/model/option_name.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "app/io/reports/json.hpp"
#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

TEST(OptionName, IsSpeltByEachFrontEnd) {
  const std::string message = "use a smaller " + option_name("dt") + ", " + option_name("solver", "direct") +
                              " or " + option_name("as_stored") + "; " + switch_on("block_steps") + "; see " +
                              command_name("devices");
  EXPECT_EQ(spell_as_flags(message),
            "use a smaller --dt, --solver direct or --as-stored; add --block-steps; see 'polyglow devices'");
  EXPECT_EQ(spell_for_window(message),
            "use a smaller 'Time step', 'Solver: direct' or --as-stored; turn on 'Block steps'; see "
            "'polyglow devices'");
}

TEST(OptionName, SurvivesJson) {
  EXPECT_EQ(Json::parse(spell_as_flags(dump(option_name("columns", "x,y,z")))), "--columns x,y,z");
}

TEST(OptionName, LeavesAUsersTextAlone) {
  const std::string open(option_marks::open);
  const std::string close(option_marks::close);
  const std::vector<std::string> names{
      "--dt", "{dt}", open, close, close + open, open + close, open + "dt" + close, open + "=" + close};
  for (const std::string& name : names) {
    EXPECT_EQ(spell_for_window(fmt::format("{0}: {1}{0}", name, option_name("dt"))),
              fmt::format("{0}: 'Time step'{0}", name));
  }
}

}  // namespace
}  // namespace polyglow
