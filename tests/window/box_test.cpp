// A periodic box in the window: its spectrum, its haloes, and flying through it.
#include <glm/glm.hpp>

#include "tests/support/driven_window.hpp"

namespace polyglow {
namespace {

glm::dvec3 target_of(const Json& status) {
  const Json& target = status["camera"]["target"];
  return {target[0].get<double>(), target[1].get<double>(), target[2].get<double>()};
}

class BoxWindow : public DrivenWindow {
 protected:
  static Arguments box() {
    return {"cosmic-web", "--count", "4096", "--box", "10", "--cosmology", "redshift=9", "--solver", "tree"};
  }
};

TEST_F(BoxWindow, MeasuresARunAsItGoesAndFliesThroughTheFaces) {
  launch(box() + Arguments{"--paused"});
  click("tab box");
  const Json first = await([](const Json& now) { return now["controls"].contains("power spectrum"); });
  EXPECT_FALSE(first["controls"].contains("halo 1"));
  xdotool({"key", "space"});
  await([](const Json& now) { return now["controls"].contains("halo 1"); });
  act({"key", "space"});
  click("tab physics");
  scroll_to("Step time");
  EXPECT_FALSE(status()["controls"].contains("Momentum error"));

  xdotool({"keydown", "Up"});
  const Json beyond = await([](const Json& now) { return target_of(now).z < 0; });
  xdotool({"keyup", "Up"});
  EXPECT_EQ(target_of(beyond).x, target_of(first).x);
  EXPECT_EQ(beyond["camera"]["distance"], first["camera"]["distance"]);
}

TEST_F(BoxWindow, FliesToAHaloOfASeries) {
  std::filesystem::create_directory(scratch / "series");
  ASSERT_EQ(run_polyglow(Arguments{"run"} + box() +
                         Arguments{"--series", scratch / "series/snap.hdf5", "--series-at", "z=2,1.9",
                                   "--until", "z=1.9"})
                .status,
            0);
  const std::filesystem::path first = std::ranges::min(
      std::vector<std::filesystem::path>(std::filesystem::directory_iterator(scratch / "series"), {}));
  const Json analysis = Json::parse(run_polyglow({"analyse", first, "--json"}).out);
  const Json& halo = analysis["haloes"].at(0);
  const glm::dvec3 centre(halo["centre"][0].get<double>(), halo["centre"][1].get<double>(),
                          halo["centre"][2].get<double>());

  launch({scratch / "series", "--paused"});
  click("tab box");
  click("halo 1");
  const double distance = 12 * 1.6 * halo["radius"].get<double>();
  await([&](const Json& now) {
    return glm::distance(target_of(now), centre) < 1e-3 &&
           std::abs(now["camera"]["distance"].get<double>() / distance - 1) < 1e-3;
  });
  open({"--paused"});
  EXPECT_FALSE(status()["controls"].contains("tab box"));
}

}  // namespace
}  // namespace polyglow
