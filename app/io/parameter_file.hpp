// Text files of names and values that lie beside binary snapshots.
#pragma once

#include "app/io/gadget_parameters.hpp"

namespace polyglow {

/// A line has a name, then spaces, "=" or ":", then a value. Comments start with # or %, but a line that
/// starts with "#polyglow" is one of Polyglow's own, which other programs pass over.
class ParameterFile {
 public:
  /// One that is missing or is no text has no values.
  explicit ParameterFile(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  /// Without quotes; empty if there is none.
  [[nodiscard]] std::string text(const std::string& name) const;
  /// "True" and "False" count as 1 and 0.
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// Whether the snapshot's name starts with the name of a file that it gives under this key.
  [[nodiscard]] bool names(const std::string& key, const std::filesystem::path& snapshot) const;

 private:
  std::filesystem::path path_;
  std::map<std::string, std::string> values_;
};

/// NAME.units is pynbody's way to give one snapshot its units. Polyglow adds G, the box and the cosmology.
std::filesystem::path units_file_path(const std::filesystem::path& snapshot);
/// The snapshot has Gadget's conventions or Tipsy's.
std::string units_file_text(const Snapshot& snapshot);
/// Adds what the snapshot's file of units says, if it has one, and returns whether it has.
bool add_units_file(const std::filesystem::path& snapshot, GadgetParameters& parameters, Loaded& loaded);

/// Adds the parameters that GADGET or AREPO saved in its output folder, if they name this snapshot.
void add_used_values(const std::filesystem::path& snapshot, GadgetParameters& parameters, Loaded& loaded);

}  // namespace polyglow
