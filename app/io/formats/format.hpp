// The one table of snapshot formats, which drives detection, reading, writing and the messages about them. To
// add a format, write its functions in a folder of its own, and give it a row in format.cpp.
#pragma once

#include <span>
#include <string_view>

#include "app/io/formats/field_storage.hpp"

namespace polyglow {

/// One row of the table. A format leaves out the members that it does not need.
struct Format {
  using Path = const std::filesystem::path&;

  enum Trait : unsigned {
    // What a written file holds, beyond ids, masses, positions and velocities:
    groups = 1U << 0U,
    softenings = 1U << 1U,  ///< One for each particle.
    common_softening = 1U << 2U,
    softening_kernel = 1U << 3U,
    potentials = 1U << 4U,
    accelerations = 1U << 5U,
    time = 1U << 6U,
    units_file = 1U << 7U,  ///< G, the units and the cosmology are at least partly in NAME.units.
    // Which options it takes:
    columns = 1U << 8U,
    parts = 1U << 9U,
    byte_orders = 1U << 10U,
    compression = 1U << 11U,
    choice_of_reals = 1U << 12U,
    // How its files are named and found:
    part_number_before_extension = 1U << 13U,
    no_signature = 1U << 14U,  ///< It is tried only after every other format, read or not.
  };

  std::string_view name;          ///< The value of the option `format`.
  std::string_view family;        ///< What messages call it and its variants.
  std::string_view extensions{};  ///< These choose it for an output. Each is followed by a space.
  unsigned traits = 0;

  /// Recognises a file, given its first 512 bytes. It is null for a variant that another row reads.
  bool (*detect)(Path, std::string_view start) = nullptr;
  /// Throws InputError, without the file's name.
  Loaded (*read)(Path, const ReadOptions&) = nullptr;
  /// Only a format that is also used for other data, such as halo catalogues, needs this.
  bool (*may_hold_particles)(Path) = nullptr;

  /// It is null for a format that is only read. It is collective on the snapshot's ranks, as are `convert`,
  /// `rounds` and `unusual_widths`.
  void (*write)(Path, const Snapshot&, const WriteOptions&) = nullptr;
  FieldStorage field_storage = FieldStorage::columns;
  /// The powers of a and h that its readers assume in a cosmological snapshot.
  Conventions conventions = gadget_conventions;
  /// Converts a snapshot to those conventions and to the units that its readers assume, where they assume
  /// any.
  void (*convert)(Snapshot&, Path) = nullptr;
  /// The kernel that its softenings are taken for, if it cannot store one.
  SofteningKernel implied_kernel = SofteningKernel::plummer;
  /// For a format that sorts particles into types of its own: returns the type that a particle is read back
  /// with.
  std::size_t (*stored_type)(ParticleType) = nullptr;
  /// For a format with 32-bit reals: returns whether writing would round any value.
  bool (*rounds)(const Snapshot&, const WriteOptions&) = nullptr;
  /// Returns a warning if the numbers must be wider than some of its readers accept.
  std::string (*unusual_widths)(const Snapshot&, const WriteOptions&) = nullptr;
  /// Returns the files that it may write beside the snapshot, other than NAME.units.
  std::vector<std::filesystem::path> (*sidecars)(Path) = nullptr;

  [[nodiscard]] constexpr bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// The rows are in the order in which they are tried on a file, and listed in messages.
std::span<const Format> all_formats();

/// Lists the families of the formats that have all these traits, as in "Gadget and HDF5".
std::string format_families(unsigned traits, std::string_view conjunction);

}  // namespace polyglow
