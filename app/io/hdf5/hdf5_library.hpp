// What all calls into libhdf5 share.
#pragma once

#include <array>
#include <cstdint>

#include <mutex>
#include <string>
#include <utility>

namespace polyglow {

/// Processor time for one request to the reading process, which gets more for each million values in a chunk.
inline constexpr int hdf5_patience_seconds = 5;

enum class Stored : std::uint8_t { f32, f64, u8, i32, u32, i64, u64 };

constexpr std::size_t size_of(Stored stored) {
  return std::array<std::size_t, 7>{4, 8, 1, 4, 4, 8, 8}.at(static_cast<std::size_t>(stored));
}

/// The library's type for such values in memory.
std::int64_t hdf5_type(Stored stored);

/// The library serves one thread at a time.
std::unique_lock<std::mutex> enter_hdf5();
/// Only keeps the other threads out, and changes none of the settings that libhdf5 has for the process.
std::unique_lock<std::mutex> lock_hdf5();

/// Throws InputError, with the library's reason and this name, if the status is a failure.
std::int64_t checked_hdf5(std::int64_t status, const std::string& name);

/// Owns one of the library's identifiers.
class Hdf5Handle {
 public:
  Hdf5Handle(std::int64_t id, std::string name) : id_(checked_hdf5(id, name)), name_(std::move(name)) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept
      : id_(std::exchange(other.id_, -1)), name_(std::move(other.name_)) {}
  Hdf5Handle& operator=(Hdf5Handle&&) = delete;
  ~Hdf5Handle();

  [[nodiscard]] std::int64_t id() const { return id_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::int64_t id_;
  std::string name_;
};

/// For opening or making a file with no lock: cluster file systems often have none, and drafts have their
/// own.
Hdf5Handle unlocked_access();

/// Some rows and columns of a dataset, as the library selects them in the file and in memory.
struct Hdf5Block {
  using Pair = std::array<std::size_t, 2>;

  Hdf5Block(const Hdf5Handle& dataset, Pair first, Pair count);

  Hdf5Handle in_file;
  Hdf5Handle in_memory;
};

}  // namespace polyglow
