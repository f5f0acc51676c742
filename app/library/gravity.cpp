#include "app/hosted/engine_thread.hpp"
#include "app/hosted/hosted_gravity.hpp"
#include "app/library/public_errors.hpp"
#include "app/library/settings_translation.hpp"
#include "app/library/translation.hpp"

namespace polyglow::v1 {

class Gravity::Inside {
 public:
  explicit Inside(const Settings& settings)
      : options_(options_from(settings)),
        gravity_([&](std::optional<HostedGravity>& gravity) { gravity.emplace(options_); }) {
    std::optional<double>& constant = options_.preferences.gravitational_constant;
    if (!constant) constant = with_units({}, settings.units).gravitational_constant;
  }

  std::vector<Force> find(const ForceProblem& problem) {
    return translated([&] {
      return public_forces(problem.wanted_rows(), [&](const ForceArrays& out) {
        gravity_.call([&](HostedGravity& gravity) { gravity.find(problem, options_.preferences, out, {}); });
      });
    });
  }

 private:
  Options options_;
  OnThread<HostedGravity> gravity_;
};

Gravity::Gravity(const Settings& settings)
    : inside_(translated([&] { return std::make_unique<Inside>(settings); })) {}

Gravity::~Gravity() = default;

std::vector<Force> Gravity::forces(std::span<const double> masses, std::span<const double> positions) const {
  return inside_->find({masses, positions});
}

std::vector<Force> Gravity::forces_at(std::span<const double> masses, std::span<const double> positions,
                                      std::span<const Vector> targets) const {
  const std::vector<double> points = flattened(targets);
  return inside_->find({masses, positions, {}, points});
}

}  // namespace polyglow::v1
