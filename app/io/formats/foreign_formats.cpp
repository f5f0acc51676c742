#include "app/io/formats/foreign_formats.hpp"

#include <fmt/format.h>

#include "app/io/files/input_file.hpp"
#include "app/io/formats/table/table_line.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

struct ForeignFormat {
  std::string_view name;
  std::string_view remedy;
  std::string_view signature{};
  bool (*matches)(std::string_view start) = nullptr;  ///< This is used if there is no signature.
};

/// Returns whether these 32-bit numbers are at these offsets, in either byte order.
bool has_words(std::string_view start, std::initializer_list<std::pair<std::size_t, std::uint32_t>> words) {
  return std::ranges::any_of(std::array{false, true}, [&](bool swapped) {
    return std::ranges::all_of(words, [&](const auto& word) {
      return word.first + 4 <= start.size() &&
             decode<std::uint32_t>(&start[word.first], swapped) == word.second;
    });
  });
}

/// NBODY6's first Fortran record has four counts.
bool is_nbody6(std::string_view start) {
  return has_words(start, {{0, 16}, {20, 16}});
}

/// RAMSES's first records are the count of processors and the count of dimensions.
bool is_ramses(std::string_view start) {
  return has_words(start, {{0, 4}, {8, 4}, {12, 4}, {16, 3}, {20, 4}});
}

/// The ASCII forms of Tipsy and NEMO both start with counts, then 3 for the dimensions, the time, and one
/// mass on each line.
template <std::size_t Counts>
bool lists_masses_first(std::string_view start) {
  std::vector<std::string_view> lines;
  split_fields(start, '\n', lines);
  std::vector<Split> numbers;
  numbers.reserve(5);
  for (const std::string_view line : std::span(lines).first(std::min<std::size_t>(lines.size(), 5)))
    numbers.push_back(split_line(trimmed(line, "\r"), ' '));
  if (numbers.size() < 5) return false;
  const auto has = [&](std::size_t line, std::size_t count) {
    return numbers[line].numbers == count && numbers[line].fields.size() == count;
  };
  return has(0, Counts) && has(1, 1) && numbers[1].fields[0] == "3" && has(2, 1) && has(3, 1);
}

bool is_votable(std::string_view start) {
  return start.find("<VOTABLE") != std::string_view::npos;
}

bool is_journal_table(std::string_view start) {
  return start.find("\nByte-by-byte Description") != std::string_view::npos;
}

bool is_json(std::string_view start) {
  return start.starts_with("{\"") || start.starts_with("[{\"");
}

bool is_pickle(std::string_view start) {
  return start.size() > 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
}

constexpr std::string_view by_astropy = "export it with astropy: Table.read(NAME).write('particles.ecsv')";
constexpr std::string_view by_savez = "load it in Python, and save its pos, vel and mass with numpy.savez";
constexpr std::string_view by_unpacking = "unpack it, or compress a table with gzip";

constexpr std::array foreign_formats{
    ForeignFormat{"FITS", by_astropy, "SIMPLE  ="},
    ForeignFormat{"a VOTable", by_astropy, {}, is_votable},
    ForeignFormat{"a journal's machine-readable table",
                  "export it with astropy: Table.read(NAME, format='ascii.mrt').write('particles.ecsv')",
                  {},
                  is_journal_table},
    ForeignFormat{"JSON", "export it with pandas: read_json(NAME).to_csv('particles.csv')", {}, is_json},
    ForeignFormat{
        "NBODY6's conf.3 or OUT3",
        "load it with clustertools or scipy.io.FortranFile, and save the mass, position and velocity "
        "as a table",
        {},
        is_nbody6},
    ForeignFormat{
        "ASCII Tipsy", "convert it to binary with the Tipsy tools' ascii2bin", {}, lists_masses_first<3>},
    ForeignFormat{"NEMO's ASCII snapshot", "convert it with NEMO's atos", {}, lists_masses_first<1>},
    ForeignFormat{"a RAMSES output",
                  "load it with pynbody or yt, and save its pos, vel and mass with numpy.savez",
                  {},
                  is_ramses},
    ForeignFormat{"a REBOUND archive", by_savez, "REBOUND Binary File"},
    ForeignFormat{"a Starlab snapshot", "export it with Starlab's dumbp", "(Particle"},
    ForeignFormat{"ASDF", by_savez, "#ASDF"},
    ForeignFormat{"a Python pickle", by_savez, {}, is_pickle},
    ForeignFormat{"a MATLAB file", "save it with -v7.3, which is HDF5, or with writematrix", "MATLAB 5"},
    ForeignFormat{"Parquet", "export it with pandas: read_parquet(NAME).to_csv('particles.csv')", "PAR1"},
    ForeignFormat{"Arrow or Feather", "export it with pandas: read_feather(NAME).to_csv('particles.csv')",
                  "ARROW1"},
    ForeignFormat{"an Excel workbook", "save it as CSV", "\xd0\xcf\x11\xe0"},
    ForeignFormat{"bzip2", by_unpacking, "BZh91AY"},
    ForeignFormat{"xz", by_unpacking, "\3757zXZ"},
    ForeignFormat{"Zstandard", by_unpacking, "\x28\xb5\x2f\xfd"}};

}  // namespace

void refuse_foreign_format(std::string_view start) {
  for (const ForeignFormat& format : foreign_formats) {
    if (format.matches != nullptr ? format.matches(start) : start.starts_with(format.signature))
      throw InputError(fmt::format("it is {}, which is not read; {}", format.name, format.remedy));
  }
}

}  // namespace polyglow
