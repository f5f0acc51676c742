// Writing a snapshot in any format.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

struct Format;

/// What a format could not hold, each as a phrase.
struct Losses {
  std::vector<std::string> of_particles;
  std::vector<std::string> of_header;
};

class SnapshotOutput {
 public:
  /// The options name the format, or else the extension does; with no extension it is CSV.
  /// Throws InputError for one that is not known, or that does not suit the options.
  SnapshotOutput(std::filesystem::path path, WriteOptions options);

  [[nodiscard]] std::string_view format() const;
  /// All that it may write.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  [[nodiscard]] bool holds_potentials() const;
  [[nodiscard]] bool holds_accelerations() const;
  /// Whether the format heeds WriteOptions::doubles.
  [[nodiscard]] bool has_choice_of_reals() const;
  void set_doubles(bool doubles) { options_.doubles = doubles; }

  [[nodiscard]] Losses losses(const Snapshot& snapshot) const;
  /// How its values will be changed so that the format's readers get the same physical system, as a phrase;
  /// or empty. Throws InputError if that cannot be done. It does not look at the particles.
  [[nodiscard]] std::string conversion(const Snapshot& snapshot) const;
  /// A phrase, if it needs wider numbers than some of the format's readers take; or empty.
  [[nodiscard]] std::string unusual_widths(const Snapshot& snapshot) const;
  void write(const Snapshot& snapshot) const;

 private:
  void convert(Snapshot& snapshot) const;

  std::filesystem::path path_;
  WriteOptions options_;
  const Format* format_;
};

std::string format_names();

}  // namespace polyglow
