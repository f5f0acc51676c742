// Writing a snapshot in any format.
#pragma once

#include "app/io/formats/field_storage.hpp"

namespace polyglow {

struct Format;

/// What a format cannot store of a snapshot, each as a phrase for a message.
struct Losses {
  std::vector<std::string> of_particles;
  std::vector<std::string> of_header;
};

/// losses(), unusual_widths() and write() are collective on the snapshot's ranks, and neither their results
/// nor the files depend on the number of those.
class SnapshotOutput {
 public:
  /// The options name the format, or else the extension does. With no extension it is CSV. Throws InputError
  /// for a format that is not known, or that does not suit the options.
  SnapshotOutput(std::filesystem::path path, WriteOptions options);

  [[nodiscard]] std::string_view format() const;
  /// Returns every file that write() may make, with the snapshot's own files first.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  [[nodiscard]] bool holds_potentials() const;
  [[nodiscard]] bool holds_accelerations() const;
  /// Returns whether WriteOptions::doubles has an effect on this format.
  [[nodiscard]] bool has_choice_of_reals() const;
  void set_doubles(bool doubles) { options_.doubles = doubles; }

  [[nodiscard]] Losses losses(const Snapshot& snapshot) const;
  /// Returns a phrase that says how the values will be scaled so that the format's readers get the same
  /// physical system, or an empty string if they stay. Throws InputError if that cannot be done. It does not
  /// look at the particles.
  [[nodiscard]] std::string conversion(const Snapshot& snapshot) const;
  /// Returns a warning if the snapshot needs wider numbers than some of the format's readers accept, and else
  /// an empty string.
  [[nodiscard]] std::string unusual_widths(const Snapshot& snapshot) const;
  /// An error on any rank is thrown on all, and leaves the files that were there.
  void write(const Snapshot& snapshot, const StoredFields& stored = {}) const;
  /// Returns the other fields of a snapshot that is all in this process, as write() takes them.
  [[nodiscard]] StoredFields prepare(OtherFields fields, const Snapshot& snapshot) const;

 private:
  void convert(Snapshot& snapshot) const;

  std::filesystem::path path_;
  WriteOptions options_;
  const Format* format_;
};

std::string format_names();

}  // namespace polyglow
