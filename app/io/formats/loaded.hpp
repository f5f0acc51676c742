// What the readers and writers of snapshots have in common.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "app/io/text/unicode.hpp"
#include "compute/model/other_fields.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

/// A snapshot, and what reading it found out.
struct Loaded {
  Snapshot snapshot;
  std::string format{};
  std::vector<std::filesystem::path> files{};  ///< Every file that was read.
  std::vector<std::string> notes{};            ///< These tell the user what was assumed.
  std::vector<std::string> unread{};           ///< The names of the fields that were left out.
  /// The time in a cosmological snapshot's header, which may be a cosmic time and not the scale factor.
  std::optional<double> header_time{};
  std::string comoving_part{};  ///< The name of a cosmological file that a scene has made isolated.
  OtherFields other_fields{};   ///< It is empty unless the options ask for them.
  /// The conventions of the code that the file is for, if those are not its format's usual ones.
  std::optional<Conventions> conventions{};
  bool cubic_box = true;
  bool constant_dark_energy = true;

  /// These add to `notes` and to `unread`, unless the text is there already.
  void note(const std::string& text);
  void skip(const std::string& field);
};

struct ReadOptions {
  std::string columns{};  ///< The names of the columns of a table or an array, separated by commas.
  /// Is called with the fraction that this process has read. It may throw to cancel the reading.
  std::function<void(double part)> on_progress{};
  /// If set, a snapshot in several files is read only from the named file and from `more_parts`.
  bool partial = false;
  std::vector<std::filesystem::path> more_parts{};
  /// Reading is collective among these ranks, and each gets its slice of the snapshot.
  Communicator* ranks = &one_rank();
  /// It is set in the process that tries an HDF5 file for that rank. Its reader keeps no particles.
  std::optional<Communicator::Place> trial{};
  /// If set, the fields that `unread` names are read too. It is for a single rank.
  bool other_fields = false;
};

struct WriteOptions {
  std::string format{};  ///< If it is empty, the extension decides.
  std::size_t files = 1;
  std::optional<bool> big_endian{};
  bool compress = false;
  bool doubles = false;  ///< Asks for 64-bit reals in Gadget's binary formats.
  /// If set, no value is converted, even if other programs will then misread it.
  bool as_stored = false;
  /// These are written too, under their names. SnapshotOutput sets them.
  const OtherFields* fields = nullptr;

  [[nodiscard]] const std::map<std::string, OtherField>& other_fields() const {
    static const OtherFields none;
    return (fields != nullptr ? *fields : none).all();
  }
};

/// Throws InputError if that many particles are over the limit, or if a rank's slice of them does not fit in
/// this process's memory.
void check_particle_count(std::size_t count, std::size_t ranks = 1);
/// Reserves memory for that many particles in this process. Check the count against the file's size first.
void reserve_particles(Particles& particles, std::size_t count);

inline constexpr std::string_view out_of_memory_message =
    "its particles do not fit in the memory at hand; use a part of them";

/// Throws InputError if the options name columns. It is for formats that have none.
void refuse_columns(const ReadOptions& options);

}  // namespace polyglow
