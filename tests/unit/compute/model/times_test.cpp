#include <gtest/gtest.h>

#include "compute/model/run/series_times.hpp"
#include "compute/model/units/given_time.hpp"

namespace polyglow {
namespace {

TEST(GivenTimes, TakeAUnitOrNone) {
  EXPECT_EQ(parse_time("0.5"), GivenTime{0.5});
  EXPECT_EQ(parse_time("-3e1 Myr"), (GivenTime{-30, 1e6 * 365.25 * 86400}));
  EXPECT_EQ(parse_time("2Gyr"), parse_time("2 Gyr"));
  for (const char* text : {"", "Gyr", "2 kpc", "nan", "inf Gyr", "1 2"})
    EXPECT_FALSE(parse_time(text)) << text;
}

TEST(SeriesOfTimes, IncludesItsMultiplesAndItsList) {
  const SeriesTimes series{0.25, {0.1}};
  for (const double time : {-0.5, 0.0, 0.1, 0.75}) EXPECT_TRUE(series.includes(time)) << time;
  EXPECT_FALSE(series.includes(0.2));
}

}  // namespace
}  // namespace polyglow
