// Weighs a giant planet by how it disturbs a smaller one, and draws the best fit.
// Usage: fit_orbit [PICTURE.png]
//
// The "observations" come from one run with the true mass. A golden-section search then repeats the run with
// trial masses, on one Simulation.
#include <polyglow/polyglow.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

namespace {

constexpr double true_mass = 0.0042;
constexpr int observations = 12;

/// Returns a star, the planet that is observed, and the giant. G is 1.
std::vector<polyglow::Particle> system_with(double giant_mass) {
  return {{.mass = 1, .velocity = {0, giant_mass * 0.7, 0}},
          {.mass = 1e-5, .position = {0.8, 0, 0}, .velocity = {0, 1.24, 0}},
          {.mass = giant_mass, .position = {-2, 0, 0}, .velocity = {0, -0.7, 0}}};
}

/// Runs the system, and returns the planet's direction from the star at each observation.
std::vector<double> observe(polyglow::Simulation& simulation, double giant_mass) {
  simulation.set_particles(system_with(giant_mass));
  std::vector<double> angles;
  for (int observation = 1; observation <= observations; ++observation) {
    simulation.run_until(2.0 * observation);
    const std::vector<polyglow::Particle> bodies = simulation.particles();
    angles.push_back(std::atan2(bodies[1].position[1] - bodies[0].position[1],
                                bodies[1].position[0] - bodies[0].position[0]));
  }
  return angles;
}

double fit_mass(polyglow::Simulation& simulation, const std::vector<double>& observed) {
  const auto misfit = [&](double mass) {
    const std::vector<double> angles = observe(simulation, mass);
    double sum = 0;
    for (std::size_t k = 0; k < observed.size(); ++k)
      sum += std::pow(std::remainder(angles[k] - observed[k], 2 * std::numbers::pi), 2);
    return sum;
  };
  double low = 0;
  double high = 0.02;
  while (high - low > 1e-7) {
    const double reach = (high - low) / std::numbers::phi;
    if (misfit(high - reach) < misfit(low + reach)) {
      high = low + reach;
    } else {
      low = high - reach;
    }
  }
  return (low + high) / 2;
}

}  // namespace

int main(int argc, char** argv) try {
  const char* picture = argc > 1 ? argv[1] : "best-fit.png";
  polyglow::Simulation simulation(
      system_with(0), {.softening = 0, .time_step = 0.05, .integrator = polyglow::Integrator::hermite});
  const double mass = fit_mass(simulation, observe(simulation, true_mass));

  // Trails begin with the first picture.
  const polyglow::View view{.target = {{0, 0, 0}}, .from = {{0, -0.5, 1}}, .distance = 7.5};
  simulation.render(view);
  observe(simulation, mass);
  polyglow::write_png(picture, simulation.render(view));
  std::printf("fitted mass %.6f, true mass %.6f; wrote %s\n", mass, true_mass, picture);
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "fit_orbit: %s\n", error.what()));
  return 1;
}
