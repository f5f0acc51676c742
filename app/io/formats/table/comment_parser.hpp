// What free text says of a table's time, G, units and cosmology. Only phrases that leave no doubt are taken.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"

namespace polyglow {

class CommentParser {
 public:
  /// Takes "time = 2.5 Myr" and "G: 1", but not "relaxation time = 5" or "G = 4 pi^2".
  void add_values(std::string_view line);
  /// Takes "units: pc, Msun, km/s" and "masses in 1e10 Msun", but not "a cluster of 500 Msun".
  void add_units(std::string_view line);

  /// A dimension has a unit only if all that were named for it agree.
  [[nodiscard]] TableMetadata metadata() const;

 private:
  /// Returns how many words the unit at their start has, or 0.
  std::size_t add_unit(std::span<const std::string> words, bool with_letters, bool ambiguous);

  TableMetadata metadata_;
  std::map<std::string, double>
      cosmic_values_;  ///< Their letters mean other things, unless lengths are comoving.
  bool comoving_ = false;
  bool units_ambiguous_ = false;
  std::array<std::vector<ColumnUnit>, 4> named_units_;
  std::array<std::vector<ColumnUnit>, 4> letter_units_;  ///< "m" may also be the mass, so these come second.
};

}  // namespace polyglow
