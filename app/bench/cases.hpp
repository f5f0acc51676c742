// What the benchmark runs. A change to a case's work or to its timing takes a new version of that case.
#pragma once

#include <span>

#include "compute/device/interop/buffer_path.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

enum class CaseKind : std::uint8_t { direct, tree, draw, buffer };
std::string_view name_of(CaseKind kind);

struct BenchCase {
  std::string_view name;
  int version = 1;
  CaseKind kind = CaseKind::direct;
  std::size_t count = 0;
  bool quick = false;
  std::optional<BufferPath> path{};
  bool mixed = false;  ///< The scene `collision` with the spline, and a wider softening for its halos.
  double sustain_seconds = 0;
  bool named = false;  ///< The user asked for this very case, so it runs however long it takes.

  static constexpr int width = 1920;  ///< Of timed pictures.
  static constexpr int height = 1080;

  [[nodiscard]] bool steps() const { return kind == CaseKind::direct || kind == CaseKind::tree; }
  [[nodiscard]] std::string_view scene() const { return steps() && !mixed ? "plummer" : "collision"; }
  [[nodiscard]] std::uint64_t seed() const { return steps() ? count : 1; }
  [[nodiscard]] Parameters parameters() const;
  [[nodiscard]] Snapshot system() const;
  /// The largest error that gets a score.
  [[nodiscard]] double tolerance() const;
  /// What the rate counts, and how many of them a step or a picture has.
  [[nodiscard]] std::string_view unit() const;
  [[nodiscard]] double work() const;
  /// A rough figure for a step or a picture, in operations at a device's peak.
  [[nodiscard]] double guessed_flops() const;
};

/// The cases that have any of those names or kinds; with none, all. Throws InputError for an unknown one.
std::vector<BenchCase> choose_cases(std::span<const std::string> names, bool quick, double sustain_seconds);

}  // namespace polyglow
