// What Tipsy's reader and writer both know of its rows.
#pragma once

#include <array>

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// Tipsy's spline ends at twice its softening, and a Plummer-equivalent one at 2.8 times.
inline constexpr double tipsy_softening_factor = 1.4;

/// A row is a mass, a position, a velocity and `floats` more values, the last of which is the potential. The
/// one at index `softening` is the softening, or for gas the smoothing length. `others` names the values that
/// are not read.
struct TipsyFamily {
  ParticleType type;
  std::size_t floats;
  std::size_t softening;
  const char* others;
  std::array<const char*, 5> names;  ///< The names of the `floats` values, as other fields.
};
inline constexpr std::array tipsy_families{
    TipsyFamily{ParticleType::gas,
                5,
                2,
                "gas density, temperature and metals",
                {"density", "temperature", "smoothing_length", "metals", "potential"}},
    TipsyFamily{ParticleType::halo, 2, 0, nullptr, {nullptr, "potential"}},
    TipsyFamily{ParticleType::star,
                4,
                2,
                "stars' metals and formation times",
                {"metals", "formation_time", nullptr, "potential"}}};

/// Returns the name of the file that holds the ids of a snapshot.
inline std::filesystem::path tipsy_ids_path(std::filesystem::path snapshot) {
  return snapshot += ".iord";
}

}  // namespace polyglow
