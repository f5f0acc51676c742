#pragma once

namespace polyglow {

/// A universe of matter and a cosmological constant, with whatever curvature they leave. It has no radiation.
/// Its functions take the scale factor, which is 1 today.
struct Expansion {
  double omega_matter = 1;
  double omega_lambda = 0;
  double hubble_rate = 1;  ///< Today's, as the inverse of some unit of time.

  [[nodiscard]] double omega_curvature() const { return 1 - omega_matter - omega_lambda; }
  /// Whether it has expanded without a halt from the big bang to that scale factor.
  [[nodiscard]] bool reaches(double a) const;
  [[nodiscard]] double rate(double a) const;
  [[nodiscard]] double omega_matter_at(double a) const;
  /// The time since the big bang.
  [[nodiscard]] double age(double a) const;
  /// Returns the scale factor at an age above 0. It is not finite if the expansion halts before then.
  [[nodiscard]] double scale_factor_at(double wanted_age) const;
  /// The growing mode of linear theory, which is a at early times.
  [[nodiscard]] double growth(double a) const;
  /// The derivative of its logarithm by that of a.
  [[nodiscard]] double growth_rate(double a) const;

  bool operator==(const Expansion&) const = default;
};

}  // namespace polyglow
