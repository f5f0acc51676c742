// What the readers and writers of snapshots have in common.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "app/io/text/unicode.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

/// A snapshot, and what reading it found out.
struct Loaded {
  Snapshot snapshot;
  std::string format{};
  std::vector<std::filesystem::path> files{};  ///< All that were read.
  std::vector<std::string> notes{};            ///< What was assumed, which the user should be told.
  std::vector<std::string> unread{};           ///< The names of the fields that were left out.
  std::optional<double> header_time{};  ///< As a cosmological snapshot stores it, which may be a cosmic time.
  std::string comoving_part{};          ///< The name of a cosmological file that a scene has made isolated.

  /// Neither repeats itself.
  void note(const std::string& text);
  void skip(const std::string& field);
};

struct ReadOptions {
  std::string columns{};  ///< Their names, with commas between; for a table or an array.
  std::function<void(double part)> on_progress{};  ///< It may throw, to give up.
  bool partial = false;  ///< Of a snapshot in several files, only the one that is named is read, and these:
  std::vector<std::filesystem::path> more_parts{};
};

struct WriteOptions {
  std::string format{};  ///< If empty, the extension says.
  std::size_t files = 1;
  std::optional<bool> big_endian{};
  bool compress = false;
  bool doubles = false;    ///< For Gadget's binary formats.
  bool as_stored = false;  ///< No value is converted, even if other programs will then misread it.
};

/// Throws InputError if that many are over the limit, or the machine's memory.
void check_particle_count(std::size_t count);
/// Makes room for a count that the file's size has borne out.
void reserve_particles(Particles& particles, std::size_t count);

inline constexpr std::string_view out_of_memory_message =
    "its particles do not fit in the memory at hand; use a part of them";

/// Throws InputError if the options name columns. It is for formats that have none.
void refuse_columns(const ReadOptions& options);

}  // namespace polyglow
