#include "compute/model/analysis/box_analysis.hpp"

#include <cmath>

#include "compute/model/cosmology/linear_spectrum.hpp"

namespace polyglow {

BoxAnalysis analyse_box(const Snapshot& snapshot) {
  BoxAnalysis analysis{.side = snapshot.box_size, .matter = power_spectrum(snapshot)};
  if (snapshot.cosmology) analysis.redshift = redshift_at(snapshot.time);
  if (any_particle(snapshot, [](const Particle& own) { return own.component.type != ParticleType::halo; }))
    analysis.dark_matter = power_spectrum(snapshot, ParticleType::halo);
  analysis.haloes = find_haloes(snapshot);
  return analysis;
}

std::vector<double> linear_powers(const Snapshot& snapshot, const PowerSpectrum& measured) {
  std::vector<double> powers;
  const std::optional<Cosmology>& cosmology = snapshot.cosmology;
  if (!cosmology || !cosmology->is_known() || !snapshot.units ||
      !cosmology->reaches(std::max(snapshot.time, 1.0)))
    return powers;
  const LinearSpectrum spectrum =
      snapshot.linear_spectrum ? *snapshot.linear_spectrum : built_in_spectrum(*cosmology, {});
  const Expansion expansion{cosmology->omega_matter, cosmology->omega_lambda};
  const double growth = expansion.growth(snapshot.time) / expansion.growth(1);
  // This is the unit of length in comoving Mpc/h.
  const Scaling length = cosmology->conventions.length;
  const double unit =
      snapshot.units->length / (1e6 * parsec) * cosmology->factor({length.a - 1, length.h + 1});
  powers.reserve(measured.bins.size());
  for (const SpectrumBin& bin : measured.bins)
    powers.push_back(spectrum(bin.wave_number / unit) * growth * growth / std::pow(unit, 3));
  return powers;
}

}  // namespace polyglow
