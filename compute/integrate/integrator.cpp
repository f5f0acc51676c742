#include "compute/integrate/integrator.hpp"

#include <array>

#include <fmt/format.h>

#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/physics/softening.hpp"

namespace polyglow {
namespace {

/// Kick-drift-kick, of second order, with one shared step or with block steps.
class Leapfrog final : public Integrator {
 public:
  [[nodiscard]] std::string_view kernel_macro() const override { return "LEAPFROG"; }

  void check(const Snapshot& system, const Parameters& parameters) const override {
    if (parameters.block_steps && softening_range(system, parameters).least == 0)
      throw InputError(
          fmt::format("leapfrog's block steps are set by the softening, which is 0; use a {} above 0, or {}",
                      option_name("softening"), option_name("integrator", "hermite")));
  }
};

/// A predictor and corrector of fourth order, with block steps by Aarseth's criterion.
class Hermite final : public Integrator {
 public:
  [[nodiscard]] std::string_view kernel_macro() const override { return "HERMITE"; }

  /// It follows an encounter down to the softening, which no check between two steps would see.
  [[nodiscard]] bool needs_extended_precision(const Gravity& gravity) const override {
    return gravity.least_softening() < 1.0 / 128;
  }
};

}  // namespace

const Integrator& integrator_for(IntegratorKind kind) {
  static const Leapfrog leapfrog;
  static const Hermite hermite;
  // In the order of IntegratorKind.
  const auto integrators = std::to_array<const Integrator*>({&leapfrog, &hermite});
  static_assert(std::tuple_size_v<decltype(integrators)> == integrator_traits.size());
  return *integrators.at(static_cast<std::size_t>(kind));
}

}  // namespace polyglow
