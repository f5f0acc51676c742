// The parameters of GADGET and its relatives, whether they come from a binary header, from HDF5 attributes or
// from a text file.
#pragma once

#include <map>

#include "app/io/formats/units/description.hpp"

namespace polyglow {

using NamedNumbers = std::map<std::string, double>;

/// A Plummer-equivalent softening that is comoving until it reaches a maximum physical length.
struct StatedSoftening {
  std::optional<double> comoving{};
  std::optional<double> most_physical{};

  /// Returns it at a snapshot's time, or 0 if none is stated. Outside a cosmological run it is the first of
  /// the two.
  [[nodiscard]] double at(const std::optional<Cosmology>& cosmology) const;
  /// Returns the redshift from which it is physical, if the snapshot is cosmological and that ever happens.
  [[nodiscard]] std::optional<double> redshift(const std::optional<Cosmology>& cosmology) const;
};

/// Looks numbers up by name in several sources, in the order in which those were added.
class GadgetParameters {
 public:
  using Names = std::initializer_list<std::string>;

  /// Keeps a copy of anything that has number(name), such as a parameter file or an HDF5 object.
  template <typename Holder>
  void add(Holder holder) {
    sources_.emplace_back([own = std::move(holder)](const std::string& name) { return own.number(name); });
  }
  void add_numbers(NamedNumbers numbers);

  /// These return the first finite value under any of the names. positive() returns it only if it is above 0.
  [[nodiscard]] std::optional<double> finite(Names names) const;
  [[nodiscard]] std::optional<double> positive(Names names) const;

  /// Returns the units, G, box and cosmology. `time` is the time in the snapshot's header.
  [[nodiscard]] Description describe(double time) const;
  /// Whether the dark energy, if they state its equation of state, is a cosmological constant.
  [[nodiscard]] bool has_constant_dark_energy() const;
  [[nodiscard]] StatedSoftening type_softening(std::size_t type) const;

 private:
  using Source = std::function<std::optional<double>(const std::string& name)>;

  [[nodiscard]] std::optional<Cosmology> cosmology(double time) const;

  std::vector<Source> sources_;
};

/// Returns the parameters that describe() turns back into this snapshot's G, units, box and cosmology.
NamedNumbers gadget_parameters_of(const Snapshot& snapshot);

/// Returns the same for a header, which always has a HubbleParam: it is 1 if there is no cosmology.
NamedNumbers gadget_header_parameters(const Snapshot& snapshot);

}  // namespace polyglow
