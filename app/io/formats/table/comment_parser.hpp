// Finds a table's time, G, units and cosmology in free text. Only unambiguous phrases are taken.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"

namespace polyglow {

class CommentParser {
 public:
  /// Takes "time = 2.5 Myr" and "G: 1", but not "relaxation time = 5" or "G = 4 pi^2".
  void add_values(std::string_view line);
  /// Takes "units: pc, Msun, km/s" and "masses in 1e10 Msun", but not "a cluster of 500 Msun".
  void add_units(std::string_view line);

  /// Returns what has been found. A dimension has a unit only if all those that were named for it agree.
  [[nodiscard]] TableMetadata metadata() const;

 private:
  /// Takes the unit that the words start with, and returns how many words it has, or 0 if there is none.
  std::size_t add_unit(std::span<const std::string> words, bool with_letters, bool ambiguous);

  TableMetadata metadata_;
  /// Values such as a, z and h. Except for h, they are used only if lengths are comoving, since the letters
  /// also mean other things.
  std::map<std::string, double> cosmic_values_;
  bool comoving_ = false;
  bool units_ambiguous_ = false;
  std::array<std::vector<ColumnUnit>, 4> named_units_;
  /// Units of one letter are used only if there are no others, since "m" may also be the mass.
  std::array<std::vector<ColumnUnit>, 4> letter_units_;
};

}  // namespace polyglow
