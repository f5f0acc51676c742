#include "app/io/formats/gadget/gadget_header.hpp"

#include "app/io/files/input_file.hpp"

namespace polyglow {
namespace {

/// The offsets of the fields in the 256-byte header.
namespace header_place {
constexpr std::size_t counts = 0;
constexpr std::size_t masses = 24;
constexpr std::size_t time = 72;
constexpr std::size_t totals = 96;
constexpr std::size_t files = 124;
constexpr std::size_t high_totals = 168;
constexpr std::array<std::pair<const char*, std::size_t>, 5> parameters{
    {{"Redshift", 80}, {"BoxSize", 128}, {"Omega0", 136}, {"OmegaLambda", 144}, {"HubbleParam", 152}}};
/// GADGET-4 has 64-bit totals in the last 48 bytes, which it reads only from a snapshot of several files.
constexpr std::size_t long_totals = 208;
/// A single file leaves those bytes free, so Polyglow stores an unusual G there, after a mark.
constexpr std::size_t mark = 240;
constexpr std::size_t gravitational_constant = 248;
}  // namespace header_place

constexpr std::string_view mark_text = "POLYGLOW";

/// GADGET-4's own header has a count, a total and a mass of 8 bytes each for every type. Then come 48 bytes:
/// the time, the redshift, the box, the count of files, and two counts of merger trees.
constexpr std::size_t bytes_a_type = 24;
constexpr std::size_t bytes_after_types = 48;
constexpr std::size_t most_header_types = 16;

struct HeaderBytes {
  std::string_view bytes;
  bool swapped;

  template <typename Value>
  [[nodiscard]] Value at(std::size_t offset) const {
    return decode<Value>(&bytes[offset], swapped);
  }
  [[nodiscard]] std::size_t files_at(std::size_t offset) const {
    return static_cast<std::size_t>(std::max(at<std::int32_t>(offset), 1));
  }
};

GadgetHeader decode_legacy(HeaderBytes bytes) {
  GadgetHeader header{
      {.time = bytes.at<double>(header_place::time), .files = bytes.files_at(header_place::files)}, {}};
  for (std::size_t type = 0; type < type_count; ++type) {
    header.part.counts.push_back(bytes.at<std::uint32_t>(header_place::counts + 4 * type));
    header.part.totals.push_back(bytes.at<std::uint32_t>(header_place::totals + 4 * type));
    header.part.masses.push_back(bytes.at<double>(header_place::masses + 8 * type));
  }
  for (const auto& [name, offset] : header_place::parameters)
    header.parameters[name] = bytes.at<double>(offset);
  if (bytes.bytes.substr(header_place::mark).starts_with(mark_text))
    header.parameters["GravityConstantInternal"] = bytes.at<double>(header_place::gravitational_constant);
  return header;
}

GadgetHeader decode_gadget4(HeaderBytes bytes) {
  const std::size_t rest = bytes.bytes.size() - bytes_after_types;
  const std::size_t types = rest / bytes_a_type;
  GadgetHeader header{{.time = bytes.at<double>(rest), .files = bytes.files_at(rest + 24)},
                      {{"Redshift", bytes.at<double>(rest + 8)}, {"BoxSize", bytes.at<double>(rest + 16)}}};
  for (std::size_t type = 0; type < types; ++type) {
    // A damaged count is capped, so that it cannot overflow the sums that check it against the file's size.
    header.part.counts.push_back(std::min<std::size_t>(bytes.at<std::uint64_t>(8 * type), 1ULL << 48U));
    header.part.totals.push_back(bytes.at<std::uint64_t>(8 * (types + type)));
    header.part.masses.push_back(bytes.at<double>(8 * (2 * types + type)));
  }
  return header;
}

}  // namespace

bool is_gadget_header_size(std::size_t bytes) {
  return bytes == gadget_header_bytes || (bytes > bytes_after_types && bytes % bytes_a_type == 0 &&
                                          bytes <= bytes_after_types + most_header_types * bytes_a_type);
}

GadgetHeader decode_gadget_header(std::string_view bytes, bool swapped) {
  return bytes.size() == gadget_header_bytes ? decode_legacy({bytes, swapped})
                                             : decode_gadget4({bytes, swapped});
}

std::string encode_gadget_header(const GadgetHeader& header, bool swapped) {
  std::string bytes(gadget_header_bytes, '\0');
  const auto set = [&](std::size_t offset, auto value) {
    auto own = std::bit_cast<std::array<char, sizeof value>>(value);
    if (swapped) std::reverse(own.begin(), own.end());
    std::copy(own.begin(), own.end(), &bytes[offset]);
  };
  const PartHeader& part = header.part;
  for (std::size_t type = 0; type < type_count; ++type) {
    set(header_place::counts + 4 * type, static_cast<std::uint32_t>(part.counts[type]));
    set(header_place::totals + 4 * type, static_cast<std::uint32_t>(part.totals[type]));
    set(header_place::high_totals + 4 * type, static_cast<std::uint32_t>(part.totals[type] >> 32U));
    set(header_place::masses + 8 * type, part.masses[type]);
    if (part.files > 1) set(header_place::long_totals + 8 * type, std::uint64_t{part.totals[type]});
  }
  set(header_place::time, part.time);
  set(header_place::files, static_cast<std::int32_t>(part.files));
  NamedNumbers parameters = header.parameters;
  for (const auto& [name, offset] : header_place::parameters) set(offset, parameters[name]);
  if (const double constant = parameters["GravityConstantInternal"];
      part.files == 1 && constant != gadget_gravitational_constant) {
    mark_text.copy(&bytes[header_place::mark], mark_text.size());
    set(header_place::gravitational_constant, constant);
  }
  return bytes;
}

}  // namespace polyglow
