#include "compute/model/cosmology/linear_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace polyglow {
namespace {

/// The fit of Eisenstein & Hu. The numbers in the comments are those of their equations. Lengths are in Mpc.
class TransferFit {
 public:
  TransferFit(double matter, double baryon_fraction) : baryon_fraction_(baryon_fraction) {
    const double baryons = matter * baryon_fraction;
    const double radiation = std::pow(2.7255 / 2.7, 4);
    // 2 to 7: the epochs of equality and of drag, the sound horizon and the scale of Silk damping.
    const double equality = 2.5e4 * matter / radiation;
    equality_wave_ = 0.0746 * matter / std::sqrt(radiation);
    const double drag = 1291 * std::pow(matter, 0.251) / (1 + 0.659 * std::pow(matter, 0.828)) *
                        (1 + 0.313 * std::pow(matter, -0.419) * (1 + 0.607 * std::pow(matter, 0.674)) *
                                 std::pow(baryons, 0.238 * std::pow(matter, 0.223)));
    const double load_at_equality = 31500 * baryons / radiation / equality;
    const double load_at_drag = 31500 * baryons / radiation / (1 + drag);
    horizon_ = 2 / (3 * equality_wave_) * std::sqrt(6 / load_at_equality) *
               std::log((std::sqrt(1 + load_at_drag) + std::sqrt(load_at_drag + load_at_equality)) /
                        (1 + std::sqrt(load_at_equality)));
    silk_wave_ =
        1.6 * std::pow(baryons, 0.52) * std::pow(matter, 0.73) * (1 + std::pow(10.4 * matter, -0.95));
    // 11 and 12: how baryons suppress and shift the growth of the dark matter.
    dark_alpha_ =
        std::pow(std::pow(46.9 * matter, 0.670) * (1 + std::pow(32.1 * matter, -0.532)), -baryon_fraction) *
        std::pow(std::pow(12 * matter, 0.424) * (1 + std::pow(45 * matter, -0.582)),
                 -std::pow(baryon_fraction, 3));
    dark_beta_ = 1 / (1 + 0.944 / (1 + std::pow(458 * matter, -0.708)) *
                              (std::pow(1 - baryon_fraction, std::pow(0.395 * matter, -0.0266)) - 1));
    // 14, 15, 23 and 24: the size and the phase of the oscillations.
    const double y = equality / (1 + drag);
    const double root = std::sqrt(1 + y);
    baryon_alpha_ = 2.07 * equality_wave_ * horizon_ * std::pow(1 + load_at_drag, -0.75) * y *
                    ((2 + 3 * y) * std::log((root + 1) / (root - 1)) - 6 * root);
    baryon_beta_ = 0.5 + baryon_fraction + (3 - 2 * baryon_fraction) * std::hypot(17.2 * matter, 1);
    node_beta_ = 8.41 * std::pow(matter, 0.435);  // NOLINT(modernize-use-std-numbers): it is fitted.
  }

  // 16 to 18, 21 and 22.
  double operator()(double k) const {
    const double phase = k * horizon_;
    const double blend = 1 / (1 + std::pow(phase / 5.4, 4));
    const double dark = std::lerp(smooth(k, dark_alpha_, dark_beta_), smooth(k, 1, dark_beta_), blend);
    const double shifted = phase / std::cbrt(1 + std::pow(node_beta_ / phase, 3));
    const double baryons =
        (smooth(k, 1, 1) / (1 + std::pow(phase / 5.2, 2)) +
         baryon_alpha_ / (1 + std::pow(baryon_beta_ / phase, 3)) * std::exp(-std::pow(k / silk_wave_, 1.4))) *
        std::sin(shifted) / shifted;
    return std::lerp(dark, baryons, baryon_fraction_);
  }

 private:
  // 10, 19 and 20.
  [[nodiscard]] double smooth(double k, double alpha, double beta) const {
    const double q = k / (13.41 * equality_wave_);
    const double logarithm = std::log(std::numbers::e + 1.8 * beta * q);
    return logarithm / (logarithm + (14.2 / alpha + 386 / (1 + 69.9 * std::pow(q, 1.08))) * q * q);
  }

  double baryon_fraction_;
  double equality_wave_;
  double horizon_;
  double silk_wave_;
  double dark_alpha_;
  double dark_beta_;
  double baryon_alpha_;
  double baryon_beta_;
  double node_beta_;
};

}  // namespace

LinearSpectrum::LinearSpectrum(const std::vector<double>& wave_numbers, const std::vector<double>& powers) {
  for (const double wave_number : wave_numbers) log_wave_numbers_.push_back(std::log(wave_number));
  for (const double power : powers) log_powers_.push_back(std::log(power));
}

double LinearSpectrum::operator()(double wave_number) const {
  const double at = std::log(wave_number);
  const auto& places = log_wave_numbers_;
  if (std::isnan(at) || at < places.front() || at > places.back()) return 0;
  const auto above =
      static_cast<std::size_t>(std::lower_bound(places.begin() + 1, places.end(), at) - places.begin());
  const double part = (at - places[above - 1]) / (places[above] - places[above - 1]);
  return std::exp(std::lerp(log_powers_[above - 1], log_powers_[above], part));
}

double LinearSpectrum::least_wave_number() const {
  return std::exp(log_wave_numbers_.front());
}

double LinearSpectrum::most_wave_number() const {
  return std::exp(log_wave_numbers_.back());
}

double LinearSpectrum::sigma_8() const {
  constexpr double step = 0.004;
  double sum = 0;
  for (int n = 0; n < 3500; ++n) {
    const double k = 1e-4 * std::exp(n * step);
    const double x = 8 * k;
    sum += (*this)(k)*std::pow(k, 3) * std::pow(3 * (std::sin(x) - x * std::cos(x)) / std::pow(x, 3), 2);
  }
  return std::sqrt(sum * step / 2) / std::numbers::pi;
}

LinearSpectrum LinearSpectrum::with_sigma_8(double wanted) const {
  LinearSpectrum scaled = *this;
  const double change = 2 * std::log(wanted / sigma_8());
  for (double& power : scaled.log_powers_) power += change;
  return scaled;
}

LinearSpectrum built_in_spectrum(const Cosmology& cosmology, const SpectrumShape& shape) {
  const double h = cosmology.hubble;
  // The fit divides by the density of baryons, but has a limit without them.
  const TransferFit transfer(cosmology.omega_matter * h * h, std::max(shape.baryon_fraction, 1e-6));
  std::vector<double> wave_numbers;
  std::vector<double> powers;
  for (int n = 0; n <= 2400; ++n) {
    const double k = wave_numbers.emplace_back(std::pow(10, n / 200.0 - 6));
    powers.push_back(std::pow(k, shape.spectral_index) * std::pow(transfer(k * h), 2));
  }
  return LinearSpectrum(wave_numbers, powers).with_sigma_8(shape.sigma_8);
}

}  // namespace polyglow
