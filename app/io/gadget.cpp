#include "app/io/gadget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <fstream>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::uint32_t header_bytes = 256;
constexpr std::size_t mass_table_offset = 24;
constexpr std::size_t time_offset = 72;
constexpr std::size_t file_count_offset = 124;

template <typename Value>
Value decode(const char* bytes, bool swapped) {
  std::array<char, sizeof(Value)> copy{};
  std::copy_n(bytes, copy.size(), copy.begin());
  if (swapped) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<Value>(copy);
}

/// The values of one block, all of one width.
struct Block {
  std::vector<char> bytes;
  std::size_t width = 0;
  bool swapped = false;

  template <typename Value>
  [[nodiscard]] Value at(std::size_t offset) const {
    return decode<Value>(&bytes[offset], swapped);
  }
  [[nodiscard]] double real(std::size_t i) const { return width == 8 ? at<double>(8 * i) : at<float>(4 * i); }
  [[nodiscard]] glm::dvec3 vector(std::size_t i) const {
    return {real(3 * i), real(3 * i + 1), real(3 * i + 2)};
  }
  [[nodiscard]] std::int64_t id(std::size_t i) const {
    return width == 8 ? at<std::int64_t>(8 * i) : at<std::uint32_t>(4 * i);
  }
};

/// Fortran records: each has its length, modulo 2^32, before and after it.
class Records {
 public:
  explicit Records(const std::filesystem::path& path)
      : stream_(path, std::ios::binary), size_(std::filesystem::file_size(path)) {
    swapped_ = marker("header") != header_bytes;
    stream_.seekg(0);
  }

  /// The next record, which must hold `values` numbers of 4 or 8 bytes.
  Block next(std::string_view name, std::size_t values) {
    const auto start = static_cast<std::size_t>(stream_.tellg());
    const std::uint32_t length = marker(name);
    const std::size_t width = length == static_cast<std::uint32_t>(4 * values) ? 4 : 8;
    if (length != static_cast<std::uint32_t>(width * values)) {
      throw InputError(
          fmt::format("the {} block at byte {} has {} bytes, but the header promises {} numbers; "
                      "the file is damaged, so copy or write it again",
                      name, start, length, values));
    }
    if (start + width * values + 8 > size_) throw_cut(name);
    Block block{std::vector<char>(width * values), width, swapped_};
    stream_.read(block.bytes.data(), static_cast<std::streamsize>(block.bytes.size()));
    if (marker(name) != length) {
      throw InputError(
          fmt::format("the {} block at byte {} does not end where it should; the file is damaged, "
                      "so copy or write it again",
                      name, start));
    }
    return block;
  }

 private:
  std::uint32_t marker(std::string_view name) {
    std::array<char, 4> bytes{};
    if (!stream_.read(bytes.data(), bytes.size())) throw_cut(name);
    return decode<std::uint32_t>(bytes.data(), swapped_);
  }

  [[noreturn]] void throw_cut(std::string_view name) const {
    throw InputError(fmt::format(
        "the file ends at byte {}, before the end of its {} block; copy or write it again", size_, name));
  }

  std::ifstream stream_;
  std::size_t size_;
  bool swapped_ = false;
};

}  // namespace

bool looks_like_gadget(std::string_view start) {
  return start.size() >= 4 && (decode<std::uint32_t>(start.data(), false) == header_bytes ||
                               decode<std::uint32_t>(start.data(), true) == header_bytes);
}

Snapshot read_gadget(const std::filesystem::path& path) {
  Records records(path);
  const Block header = records.next("header", header_bytes / 4);
  if (const auto files = header.at<std::int32_t>(file_count_offset); files > 1) {
    throw InputError(
        fmt::format("it is one of {} files of a snapshot; write the snapshot as one file", files));
  }
  const auto count_of = [&](std::size_t type) -> std::size_t { return header.at<std::uint32_t>(4 * type); };
  const auto mass_of = [&](std::size_t type) { return header.at<double>(mass_table_offset + 8 * type); };
  std::size_t count = 0;
  std::size_t listed_masses = 0;
  for (std::size_t type = 0; type < type_count; ++type) {
    count += count_of(type);
    if (mass_of(type) == 0) listed_masses += count_of(type);
  }

  Snapshot snapshot{.particles = {},
                    .time = header.at<double>(time_offset),
                    .gravitational_constant = gadget_gravitational_constant};
  if (!std::isfinite(snapshot.time)) throw InputError("the header's time is not finite; correct it");
  if (count == 0) return snapshot;

  Particles& particles = snapshot.particles;
  // The block is read first, so that a header that lies allocates nothing.
  Block block = records.next("position", 3 * count);
  particles.resize(count);
  for (std::size_t i = 0; i < count; ++i) particles[i].position = block.vector(i);
  block = records.next("velocity", 3 * count);
  for (std::size_t i = 0; i < count; ++i) particles[i].velocity = block.vector(i);
  block = records.next("id", count);
  for (std::size_t i = 0; i < count; ++i) particles[i].id = block.id(i);

  if (listed_masses > 0) block = records.next("mass", listed_masses);
  auto particle = particles.begin();
  std::size_t listed = 0;
  for (std::size_t type = 0; type < type_count; ++type) {
    for (std::size_t i = 0; i < count_of(type); ++i, ++particle) {
      particle->mass = mass_of(type) == 0 ? block.real(listed++) : mass_of(type);
      particle->component.type = static_cast<ParticleType>(type);
    }
  }
  return snapshot;
}

}  // namespace polyglow
