// What the benchmark runs. A change to a case's work or to its timing takes a new version of that case.
#pragma once

#include <span>

#include "compute/device/interop/buffer_path.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

enum class CaseKind : std::uint8_t { direct, tree, blocks, hermite, draw, buffer };
std::string_view name_of(CaseKind kind);

struct BenchCase {
  std::string_view name;
  int version = 1;
  CaseKind kind = CaseKind::direct;
  std::size_t count = 0;
  /// The quick benchmark includes it.
  bool quick = false;
  /// The buffer path to force, for a case that measures one.
  std::optional<BufferPath> path{};
  /// It runs the scene `collision` with spline softening, and a larger softening for the halos.
  bool mixed = false;
  double sustain_seconds = 0;
  bool named = false;  ///< The user asked for this case by name, so it runs however long it takes.

  static constexpr int width = 1920;  ///< The size in pixels of the pictures that are timed.
  static constexpr int height = 1080;

  /// Returns whether it times steps, and not pictures.
  [[nodiscard]] bool steps() const { return kind != CaseKind::draw && kind != CaseKind::buffer; }
  /// Returns whether each particle has steps of its own, which the rate then counts.
  [[nodiscard]] bool adaptive() const { return kind == CaseKind::blocks || kind == CaseKind::hermite; }
  [[nodiscard]] std::string_view scene() const;
  [[nodiscard]] std::uint64_t seed() const { return steps() ? count : 1; }
  [[nodiscard]] Parameters parameters() const;
  [[nodiscard]] Snapshot system() const;
  /// Returns the largest error that still gets a score.
  [[nodiscard]] double tolerance() const;
  /// Returns the unit of the rate, such as "interactions/s".
  [[nodiscard]] std::string_view unit() const;
  /// Returns how many of the things that the rate counts are in one step or picture. For an adaptive case, it
  /// is a guess.
  [[nodiscard]] double work() const;
  /// Returns the usual count of an interaction's operations, for a case that is compared with the arithmetic
  /// peak.
  [[nodiscard]] std::optional<int> flops_per_interaction() const {
    if (kind == CaseKind::hermite) return 60;
    return kind == CaseKind::direct ? std::optional(20) : std::nullopt;
  }
  /// Estimates the cost of a step or a picture, in operations at a device's peak rate.
  [[nodiscard]] double guessed_flops() const;
};

/// Returns the cases that have any of those names or kinds, or all cases if `names` is empty. Throws
/// InputError for an unknown name.
std::vector<BenchCase> choose_cases(std::span<const std::string> names, bool quick, double sustain_seconds);

}  // namespace polyglow
