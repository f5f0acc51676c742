#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// What options or a scene say about the box and the cosmology. What they leave out comes from the input.
struct BoxRequest {
  std::optional<double> side{};
  std::optional<double> omega_matter{};
  std::optional<double> omega_lambda{};
  std::optional<double> hubble{};
  std::optional<double> redshift{};

  [[nodiscard]] bool is_cosmological() const { return omega_matter || omega_lambda || hubble || redshift; }
  [[nodiscard]] bool empty() const { return !side && !is_cosmological(); }
  /// Returns these values, and the other's wherever this has none.
  [[nodiscard]] BoxRequest over(const BoxRequest& other) const;

  bool operator==(const BoxRequest&) const = default;
};

/// One value of a cosmology, as every front end names it.
struct CosmologyValue {
  std::string_view name;
  std::optional<double> BoxRequest::*member;
  double least;
  double most;
};
inline constexpr std::array cosmology_values{
    CosmologyValue{"omega_matter", &BoxRequest::omega_matter, 1e-3, 100},
    CosmologyValue{"omega_lambda", &BoxRequest::omega_lambda, -100, 100},
    CosmologyValue{"h", &BoxRequest::hubble, 0.01, 10},
    CosmologyValue{"redshift", &BoxRequest::redshift, -0.99, 1e5}};

/// Sets the value of that name. Throws InputError, whose text completes "it must be ...", if it cannot.
void set_cosmology_value(BoxRequest& request, std::string_view name, double value);

/// Gives a snapshot the box and the cosmology that are asked for, and wraps its particles if a side is given.
/// One that was not cosmological gets those conventions, and a flat universe unless omega_lambda is given. If
/// anything changes, it no longer belongs to the run that wrote it. Throws InputError if no redshift can be
/// found.
void apply_box_request(const BoxRequest& request, const Conventions& conventions, Snapshot& snapshot);

}  // namespace polyglow
