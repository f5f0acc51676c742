// What all calls into libhdf5 share.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace polyglow {

enum class Stored : std::uint8_t { f32, f64, u8, i32, u32, i64, u64 };

constexpr std::size_t size_of(Stored stored) {
  return std::array<std::size_t, 7>{4, 8, 1, 4, 4, 8, 8}.at(static_cast<std::size_t>(stored));
}

/// Returns libhdf5's type for such values in memory.
std::int64_t hdf5_type(Stored stored);

/// libhdf5 serves one thread at a time, so every call into it, and every Hdf5Handle, needs this lock. It is
/// not recursive. While it is held, libhdf5 prints no errors.
class Hdf5Lock {
 public:
  /// Also begins a step on that object; see begin_hdf5_step().
  explicit Hdf5Lock(std::string_view object = "it");
  Hdf5Lock(const Hdf5Lock&) = delete;
  Hdf5Lock& operator=(const Hdf5Lock&) = delete;
  ~Hdf5Lock();

 private:
  std::unique_lock<std::mutex> lock_;
  /// The host program may use libhdf5 too, so its own handler of errors is put back afterwards.
  int (*host_handler_)(std::int64_t, void*) = nullptr;
  void* host_data_ = nullptr;
};

/// The process that tries a file uses this to follow the work of libhdf5, and to limit its time.
struct Hdf5Observer {
  void (*on_step)(std::string_view object, std::size_t values) = [](std::string_view, std::size_t) {};
  void (*on_unlock)() = [] {};
};
/// Call it before any other use of HDF5.
void observe_hdf5(Hdf5Observer observer);
/// Notifies the observer that libhdf5 is about to do a bounded piece of work on this object, in which it may
/// unpack this many values.
void begin_hdf5_step(std::string_view object, std::size_t values = 0);

/// Returns the status, unless it is a failure. Then it throws InputError, with this name and libhdf5's
/// reason.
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

/// Returns the properties for opening or creating a file with no file lock. Cluster file systems often have
/// none, and OutputFile takes its own.
Hdf5Handle unlocked_access();

/// Rows and columns, in that order.
using Hdf5Extent = std::array<std::size_t, 2>;

/// Some rows and columns of a dataset, as the library selects them in the file and in memory.
struct Hdf5Block {
  Hdf5Block(const Hdf5Handle& dataset, Hdf5Extent first, Hdf5Extent count);

  Hdf5Handle in_file;
  Hdf5Handle in_memory;
};

}  // namespace polyglow
