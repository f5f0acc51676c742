// A plug-in that uses the library, for plugin_host.cpp.
#include <numeric>
#include <polyglow/polyglow.hpp>

/// Returns a number that depends on a run and on its picture, or 0 if a bad input is not refused as it should
/// be.
extern "C" double simulate(unsigned seed) {
  auto simulation = polyglow::Simulation::open("plummer", {.count = 300, .seed = seed});
  simulation.step(5);
  const polyglow::Image image = simulation.render({.width = 64, .height = 48});
  try {
    simulation.set_particles({});
  } catch (const polyglow::InputError&) {
    return std::accumulate(image.pixels.begin(), image.pixels.end(), simulation.totals().energy());
  }
  return 0;
}
