#include "app/io/formats/arrays/particle_arrays.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "app/io/formats/arrays/array_values.hpp"
#include "app/io/formats/columns/metadata_columns.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

constexpr std::size_t most_array_columns = 4096;

bool is_phase_space(std::string_view word) {
  constexpr std::array words{"posvel", "xv", "phase", "phasespace"};
  return std::ranges::find(words, word) != words.end();
}

/// An array, seen as columns that have a value for each particle.
struct Arranged {
  const ParticleArray* array;
  bool transposed = false;
  bool repeated = false;  ///< Its single value applies to every particle.

  [[nodiscard]] std::size_t count() const { return transposed ? array->width : array->rows; }
  [[nodiscard]] std::size_t width() const { return transposed ? array->rows : array->width; }
};

/// Returns the array whose shape gives the count of particles: that of the positions, or else the largest.
Arranged reference_array(std::span<const ParticleArray> arrays, const ReadOptions& options) {
  const auto named = std::ranges::find_if(arrays, is_position_array, &ParticleArray::name);
  if (named != arrays.end()) {
    const std::size_t axes = is_phase_space(parse_column_name(named->name).word) ? 6 : 3;
    const bool is_row = named->rows == 1 && named->width != axes;
    const bool is_one_vector =
        named->rows == axes && named->width == 1 && vector_named(parse_column_name(named->name).word);
    return {&*named,
            is_row || is_one_vector || (named->rows == axes && named->width != axes && named->width > 1)};
  }
  const ParticleArray& largest = *std::ranges::max_element(
      arrays, {}, [](const ParticleArray& array) { return array.rows * array.width; });
  if (!largest.column_names.empty()) return {&largest};
  // A lone list is one particle.
  if (largest.width == 1) return {&largest, arrays.size() == 1};
  const bool transposed = looks_transposed(largest.rows, largest.width, count_given_columns(options.columns));
  if (transposed && (largest.width <= widest_table || (options.columns.empty() && largest.rows % 3 == 0)))
    refuse_transposed(largest.rows, largest.width);
  return {&largest, transposed};
}

double single_value(const ParticleArray& array) {
  double value = 0;
  array.read(false, std::array<std::size_t, 1>{0}, {0, 1},
             [&](const ColumnBatch& batch) { value = real_of(batch, 0); });
  return value;
}

/// Returns the arrays that have a value or a row for each particle. Single values may become metadata, and
/// the other arrays are left out.
std::vector<Arranged> arrange(std::span<const ParticleArray> arrays, const Arranged& reference,
                              TableMetadata& metadata, Loaded& loaded) {
  std::vector<Arranged> arranged;
  const std::size_t count = reference.count();
  for (const ParticleArray& array : arrays) {
    const bool single = array.rows == 1 && array.width == 1;
    if (single && !metadata_key(array.name).empty() &&
        metadata.add(array.name, single_value(array), array.unit))
      continue;
    const bool both_ways = array.rows == count && array.width == count;
    const bool one_vector = count == 1 && array.width == 1 && array.rows > 1 && reference.transposed;
    if (&array == reference.array || both_ways) {
      arranged.push_back({&array, reference.transposed});
    } else if ((array.rows == count && array.width <= most_array_columns) || one_vector) {
      arranged.push_back({&array, one_vector});
    } else if (array.width == count && array.rows <= most_array_columns && array.column_names.empty()) {
      arranged.push_back({&array, true});
    } else if (single && is_particle_array(array.name) && !is_position_array(array.name)) {
      arranged.push_back({&array, false, true});
    } else if (is_particle_array(array.name)) {
      throw InputError(fmt::format("'{}' has {} by {} values, but '{}' is of {} particles; save them alike",
                                   printable(array.name), array.rows, array.width,
                                   printable(reference.array->name), count));
    } else {
      loaded.skip(array.name);
    }
  }
  return arranged;
}

/// Returns a name for each of the array's columns. They are empty for a lone array that is not named for a
/// field.
std::vector<std::string> names_of_columns(const Arranged& one, bool alone) {
  const ParticleArray& array = *one.array;
  if (!array.column_names.empty()) return array.column_names;
  if (one.width() == 1) return {array.name};
  const ColumnName name = parse_column_name(array.name);
  std::vector<std::string> names = with_components(
      is_phase_space(name.word) ? std::vector<std::string>{"pos", "vel"} : std::vector{array.name});
  if (names.size() == one.width()) return names;
  if (is_particle_array(array.name))
    throw InputError(fmt::format("'{}' has {} values for each particle, and needs {}; save it so",
                                 printable(array.name), one.width(), names.size()));
  // This name matches no field, and appears once in the list of what was left out.
  return std::vector<std::string>(one.width(),
                                  alone ? "" : fmt::format("{}, of {} columns", array.name, one.width()));
}

Columns columns_of(std::span<const Arranged> arranged, const ReadOptions& options, Loaded& loaded) {
  std::vector<std::string> names;
  std::vector<std::string> units;
  std::vector<std::string> listing;
  for (const Arranged& one : arranged) {
    check_array_width(names.size() + one.width());
    for (const std::string& name : names_of_columns(one, arranged.size() == 1)) names.push_back(name);
    units.resize(names.size(), one.array->unit);
    listing.push_back(fmt::format("{} ({})", printable(one.array->name), one.width()));
  }
  try {
    const bool nameless = std::ranges::all_of(names, &std::string::empty) && arranged.size() == 1;
    Columns columns = !options.columns.empty() ? Columns::given(options.columns, names.size())
                      : nameless               ? Columns::usual(names.size())
                                               : Columns(names);
    columns.add_header(names);
    columns.add_units(units);
    columns.check();
    if (arranged.size() == 1 && arranged.front().transposed && arranged.front().count() > 1)
      loaded.note("its array has a column for each particle, and is transposed");
    return columns;
  } catch (const InputError& error) {
    if (arranged.front().array->name.empty()) throw;
    throw InputError(fmt::format("{}. The columns are those of its arrays in turn: {}", error.what(),
                                 fmt::join(listing, ", ")));
  }
}

/// Reads the columns of an array that are no field. If all of its unnamed columns are such, they stay
/// together. `start` is the place of its first among the `columns`.
void read_other_columns(const Arranged& one, const Columns& columns, std::size_t start, Share rows,
                        OtherFields& others) {
  std::vector<std::size_t> wanted;
  for (std::size_t column = 0; column < one.width(); ++column) {
    if (!columns.has_field(start + column)) wanted.push_back(column);
  }
  if (wanted.empty() || one.repeated) return;
  const bool whole = wanted.size() == one.width() && one.array->column_names.empty();
  one.array->read(one.transposed, wanted, rows, [&](const ColumnBatch& batch) {
    take_other_column(batch, whole ? batch.column : 0,
                      whole ? others.field(one.array->name, one.width())
                            : others.field(columns.label(start + batch.column)));
  });
}

}  // namespace

void check_array_width(std::size_t columns) {
  if (columns > most_array_columns)
    throw InputError(fmt::format("it has over {} columns; save an array with a row for each particle",
                                 most_array_columns));
}

bool is_position_array(std::string_view name) {
  const std::string word = parse_column_name(name).word;
  return (vector_named(word) == Field::x && word != "r") || field_for(word, 'x') == Field::x ||
         is_phase_space(word);
}

bool is_particle_array(std::string_view name) {
  const std::string word = parse_column_name(name).word;
  return is_position_array(name) || field_for(word, 'x') || (vector_named(word) && word.size() > 1);
}

void read_particle_arrays(std::vector<ParticleArray> arrays, TableMetadata metadata,
                          const ReadOptions& options, Loaded& loaded) {
  if (arrays.empty())
    throw InputError("it has no arrays of numbers; save the positions, velocities and masses");
  const Arranged reference = reference_array(arrays, options);
  if (reference.count() == 0) return;
  const std::vector<Arranged> arranged =
      read_together(*options.ranks, [&] { return arrange(arrays, reference, metadata, loaded); });
  if (arranged.empty()) return;
  const Columns columns = columns_of(arranged, options, loaded);
  MetadataColumns constant_columns(columns);
  const Share own = reserve_slice(loaded.snapshot, reference.count(), options);

  std::size_t start = 0;
  for (const Arranged& one : arranged) {
    std::vector<std::size_t> wanted;
    for (std::size_t column = 0; column < one.width(); ++column) {
      if (columns.has_field(start + column) ||
          std::ranges::count(constant_columns.places(), start + column) > 0)
        wanted.push_back(column);
    }
    const auto take = [&](ColumnBatch batch) {
      batch.column += start;
      if (one.repeated)
        std::tie(batch.first, batch.count, batch.stride) = std::tuple(own.first, own.count, 0U);
      take_column(batch, own.first, columns, constant_columns, loaded);
    };
    if (options.other_fields) read_other_columns(one, columns, start, own, loaded.other_fields);
    if (!wanted.empty())
      read_together(*options.ranks, [&] {
        one.array->read(one.transposed, wanted, one.repeated ? Share{0, 1} : own, take);
      });
    start += one.width();
  }
  if (options.trial) return;
  agree_on_fields(loaded.snapshot);
  if (columns.assumed() && any_particle(loaded.snapshot, [](const Particle& p) { return p.mass < 0; }))
    throw InputError(
        "its columns have no names, and the one that would be the mass has negative values; give their order "
        "with " +
        option_name("columns"));
  constant_columns.finish(std::move(metadata), loaded);
}

}  // namespace polyglow
