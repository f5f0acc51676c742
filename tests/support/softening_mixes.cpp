#include "tests/support/softening_mixes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "compute/model/generators/random.hpp"

namespace polyglow {

Parameters SofteningMix::parameters(double least, double accuracy) const {
  return {.softening = least,
          .time_step = 0.01,
          .solver = SolverKind::tree,
          .accuracy = accuracy,
          .kernel = kernel,
          .own_softenings = !softenings.empty()};
}

std::vector<SofteningMix> softening_mixes(const Particles& particles, double least) {
  std::vector<SofteningMix> mixes;
  const auto add = [&](const char* name, const std::function<double(const Particle&)>& factor) {
    std::vector<double> softenings;
    for (const Particle& particle : particles) {
      if (factor) softenings.push_back(least * factor(particle));
    }
    for (const SofteningKernel kernel : {SofteningKernel::plummer, SofteningKernel::spline})
      mixes.push_back({fmt::format("{}-{}", name, name_of(kernel)), kernel, softenings});
  };
  Random random(3);
  const auto is_halo = [](const Particle& particle) { return particle.component.type == ParticleType::halo; };
  const auto eighth = [](double number) { return std::pow(4, std::floor(number) / 7); };
  add("one", nullptr);
  add("halo", [&](const Particle& particle) { return is_halo(particle) ? 4 : 1; });
  add("types", [&](const Particle& particle) {
    // Each disk has two softenings, as if it were made of gas and stars.
    const bool disk = particle.component.type == ParticleType::disk;
    const double kind = is_halo(particle) ? 3 : disk ? std::floor(2 * random.uniform()) : 2;
    return eighth(2 * kind + particle.component.group % 2);
  });
  add("eight", [&](const Particle& /*particle*/) { return eighth(8 * random.uniform()); });
  add("each", [&](const Particle& /*particle*/) { return std::pow(10, random.uniform()) / 2; });
  return mixes;
}

}  // namespace polyglow
