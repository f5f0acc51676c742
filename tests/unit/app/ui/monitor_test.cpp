#include <gmock/gmock.h>

#include <thread>

#include "app/ui/monitor/bottleneck.hpp"
#include "app/ui/monitor/sensors.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

TEST(ActivityLog, AnInnerScopeInterruptsTheOuterAndNoTimeIsLost) {
  ActivityLog log;
  const ActivityLog::Clock::time_point start = ActivityLog::Clock::now();
  {
    const ActivityLog::Scope computing(log, Occupation::compute);
    const ActivityLog::Scope drawing(log, Occupation::draw);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_GE(log.totals()[2], 0.005);
  }
  using enum Occupation;
  std::vector<Occupation> seen;
  std::optional<ActivityLog::Clock::time_point> last_end;
  for (const ActivityLog::Interval& interval : log.since(start - std::chrono::seconds(1))) {
    seen.push_back(interval.occupation);
    EXPECT_EQ(interval.start, last_end.value_or(interval.start));
    last_end = interval.end;
  }
  EXPECT_EQ(seen, (std::vector{wait, compute, draw, compute, wait}));
  EXPECT_EQ(log.totals()[1], 0);
  for (int change = 0; change < 10'000; ++change) const ActivityLog::Scope again(log, exchange);
  const std::vector<ActivityLog::Interval> kept = log.since(start);
  EXPECT_EQ(kept.size(), 2049);
  EXPECT_TRUE(std::ranges::is_sorted(kept, {}, &ActivityLog::Interval::start));
}

TEST(Bottleneck, NamesTheLimitAndBoundsTheGainByAmdahlsLaw) {
  const auto words = [](const std::vector<DeviceLoad>& loads, double rate, double particles = 1e4) {
    return describe_bottleneck(loads, {rate, particles, 1e6});
  };
  const std::vector<DeviceLoad> busy{{0, {1, 0, 0, 0}}};
  EXPECT_EQ(words({{0, {0.8, 0, 0.1, 0.1}}}, 1),
            "Computing limits the speed (80% of the time). Another such device could add up to 67%.");
  EXPECT_THAT(words({{0, {1, 0, 0, 0}}, {1, {1, 0, 0, 0}}}, 0.01), testing::EndsWith("up to 50%."));
  // These steps are as short as their launches.
  EXPECT_THAT(words(busy, 2000), testing::EndsWith("next to nothing."));
  EXPECT_THAT(words(busy, 100, 9), testing::HasSubstr("too few particles"));
  EXPECT_THAT(words({{0, {0.05, 0, 0.9, 0.05}}}, 60),
              testing::MatchesRegex("Drawing limits.*next to nothing."));
  EXPECT_THAT(words({{0, {0.2, 0.6, 0, 0.2}}, {1, {0.2, 0.6, 0, 0.2}}}, 60), testing::StartsWith("Exchange"));
  EXPECT_THAT(words({{0, {0.3, 0, 0, 0.7}}, {3, {0.95, 0, 0, 0.05}}}, 60),
              testing::StartsWith("Device 3 limits the speed: device 0 waits 70%"));
  EXPECT_THAT(describe_bottleneck(busy, {.at_speed_limit = true}), testing::StartsWith("Limit speed"));
  EXPECT_THAT(describe_bottleneck(busy, {.device_left_out = true}), testing::EndsWith("added nothing."));
  EXPECT_THAT(describe_bottleneck(busy, {.device_unused = true}), testing::HasSubstr("has no share"));
}

class SensorFiles : public testing::Test {
 protected:
  void put(const std::string& file, const std::string& value) const {
    std::filesystem::create_directories(std::filesystem::path(scratch / file).parent_path());
    std::ofstream(scratch / file) << value << '\n';
  }
  [[nodiscard]] SystemSensors sensors(DeviceType type, const std::string& address = "0000:03:00.0") const {
    DeviceInfo device;
    device.type = type;
    device.pci_address = address;
    return SystemSensors(device, scratch / "");
  }

  Scratch scratch;
  const std::string card = "bus/pci/devices/0000:03:00.0/";
};

TEST_F(SensorFiles, OfAnAmdGpuGiveAllFourAndBelongToItAlone) {
  put(card + "hwmon/hwmon4/temp1_input", "64000");
  put(card + "hwmon/hwmon4/freq1_input", "2500000000");
  put(card + "hwmon/hwmon4/freq2_input", "1250000000");
  put(card + "hwmon/hwmon4/power1_average", "");
  put(card + "hwmon/hwmon4/power1_input", "250000000");
  EXPECT_EQ(sensors(DeviceType::gpu).read(0), (SensorReading{64, 2500, 1250, 250}));
  EXPECT_EQ(sensors(DeviceType::gpu, "0000:04:00.0").read(0), SensorReading());
  EXPECT_EQ(sensors(DeviceType::gpu, "").read(0), SensorReading());
}

TEST_F(SensorFiles, OfAnIntelGpuGivePowerFromTwoEnergies) {
  put(card + "drm/card1/gt_act_freq_mhz", "2400");
  put(card + "hwmon/hwmon2/energy1_input", "1000000000");
  SystemSensors arc = sensors(DeviceType::gpu);
  EXPECT_EQ(arc.read(10), (SensorReading{.core_megahertz = 2400}));
  put(card + "hwmon/hwmon2/energy1_input", "1300000000");
  EXPECT_NEAR(arc.read(12).watts.value(), 150, 1e-6);
}

TEST_F(SensorFiles, OfACpuAreNotThoseOfADisk) {
  for (const auto& [folder, name, value] :
       {std::array<std::string, 3>{"hwmon0", "nvme", "35000"}, {"hwmon1", "k10temp", "71000"}}) {
    put("class/hwmon/" + folder + "/name", name);
    put("class/hwmon/" + folder + "/temp1_input", value);
  }
  put("devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "4200000");
  EXPECT_EQ(sensors(DeviceType::cpu).read(0), (SensorReading{71, 4200}));
}

}  // namespace
}  // namespace polyglow
