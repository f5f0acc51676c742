#include "app/io/npy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/columns.hpp"
#include "app/io/npy_header.hpp"
#include "app/io/output_file.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

bool is_number(const NpyColumn& column) {
  if (column.kind == 'f') return column.width == 4 || column.width == 8;
  return (column.kind == 'i' || column.kind == 'u') && column.width <= 8 && std::has_single_bit(column.width);
}

std::int64_t integer_at(const NpyColumn& column, const char* at) {
  const bool with_sign = column.kind == 'i';
  const auto as = [&]<typename Signed>(Signed) -> std::int64_t {
    if (with_sign) return decode<Signed>(at, column.swapped);
    return static_cast<std::int64_t>(decode<std::make_unsigned_t<Signed>>(at, column.swapped));
  };
  if (column.width <= 2) return column.width == 1 ? as(std::int8_t()) : as(std::int16_t());
  return column.width == 4 ? as(std::int32_t()) : as(std::int64_t());
}

double real_at(const NpyColumn& column, const char* at) {
  if (column.kind == 'f') return RealFormat{column.width, column.swapped}.at(at);
  return static_cast<double>(integer_at(column, at));
}

Columns columns_of(const NpyTable& table, const ReadOptions& options) {
  if (!options.columns.empty()) return Columns::given(options.columns, table.columns.size());
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const NpyColumn& column : table.columns) names.push_back(column.name);
  const bool plain =
      std::all_of(names.begin(), names.end(), [](const std::string& name) { return name.empty(); });
  return plain ? Columns::usual(names.size()) : Columns(names);
}

void set_id(Snapshot& snapshot, std::size_t row, const NpyColumn& column, const char* at) {
  std::int64_t& id = snapshot.particles[row].id;
  if (column.kind != 'f') {
    id = integer_at(column, at);
    if (id < 0 && column.kind == 'u') snapshot.unsigned_ids = true;
    return;
  }
  const double value = real_at(column, at);
  if (value != std::trunc(value) || std::abs(value) > 0x1p53) {
    throw InputError(fmt::format(
        "row {}: the id is {}; make it a whole number, or use --columns if it is no id", row + 1, value));
  }
  id = static_cast<std::int64_t>(value);
}

/// For the rows from `first` to the last so far.
void fill(Snapshot& snapshot, std::size_t first, Field field, const NpyColumn& column, const char* at,
          std::size_t stride) {
  const auto each = [&](const auto& set) {
    const bool usual = column.kind == 'f' && column.width == 8 && !column.swapped;
    for (Particle& particle : std::span(snapshot.particles).subspan(first)) {
      set(particle, usual ? decode<double>(at, false) : real_at(column, at));
      at += stride;
    }
  };
  const int axis = (static_cast<int>(field) - static_cast<int>(Field::x)) % 3;
  if (field == Field::id) {
    for (std::size_t row = first; row < snapshot.particles.size(); ++row, at += stride)
      set_id(snapshot, row, column, at);
  } else if (field == Field::mass) {
    each([](Particle& p, double value) { p.mass = value; });
  } else if (field <= Field::z) {
    each([&](Particle& p, double value) { p.position[axis] = value; });
  } else if (field <= Field::vz) {
    each([&](Particle& p, double value) { p.velocity[axis] = value; });
  } else if (field == Field::type) {
    each([](Particle& p, double value) {
      if (const auto type = category(value, Field::type)) p.component.type = static_cast<ParticleType>(*type);
    });
  } else if (field == Field::group) {
    each([](Particle& p, double value) { p.component.group = category(value, Field::group).value_or(0); });
  } else {
    each([&](Particle&, double value) { snapshot.softenings.push_back(value); });
  }
}

/// All that comes before the data, which starts at a multiple of 64 bytes.
std::string npy_start(const std::string& type, const std::string& shape) {
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", type, shape);
  header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)} +
         header;
}

std::string header_for(const Snapshot& snapshot, bool labelled) {
  std::string fields = fmt::format("('id', '<{}8')", snapshot.unsigned_ids ? 'u' : 'i');
  const auto add = [&](bool present, std::initializer_list<const char*> names, const char* type) {
    for (const char* name : names) fields += present ? fmt::format(", ('{}', '{}')", name, type) : "";
  };
  add(true, {"mass", "x", "y", "z", "vx", "vy", "vz"}, "<f8");
  add(labelled, {"type", "group"}, "<i4");
  add(!snapshot.softenings.empty(), {"softening"}, "<f8");
  add(!snapshot.accelerations.empty(), {"ax", "ay", "az"}, "<f8");
  add(!snapshot.potentials.empty(), {"potential"}, "<f8");
  return npy_start("[" + fields + "]", fmt::format("{},", snapshot.particles.size()));
}

}  // namespace

bool looks_like_npy(std::string_view start) {
  return start.starts_with(npy_magic);
}

Loaded read_npy(const std::filesystem::path& path, const ReadOptions& options) {
  InputFile file(path, options.on_progress);
  const NpyTable table = read_npy_header(file);
  const Columns columns = columns_of(table, options);
  columns.check();
  Loaded loaded{.snapshot = {}, .format = "npy", .files = {path}};
  std::vector<std::pair<Field, NpyColumn>> wanted;
  for (std::size_t i = 0; i < field_names.size(); ++i) {
    const auto field = static_cast<Field>(i);
    if (!columns[field]) continue;
    const NpyColumn& column = table.columns[*columns[field]];
    if (is_number(column)) {
      wanted.emplace_back(field, column);
    } else if (field == Field::id || field == Field::type || field == Field::group) {
      loaded.skip(std::string(name_of(field)));
    } else {
      throw InputError(fmt::format("{} has the type {}{}; save it as float64", name_of(field),
                                   printable({&column.kind, 1}), column.width));
    }
  }

  Particles& particles = loaded.snapshot.particles;
  reserve_particles(particles, table.rows);
  const std::size_t batch = std::min(batch_rows / 4, (std::size_t{1} << 20U) / table.stride);
  for (std::size_t first = 0; first < table.rows; first += batch) {
    const std::size_t count = std::min(batch, table.rows - first);
    for (std::size_t row = first; row < first + count; ++row)
      particles.push_back({static_cast<std::int64_t>(row)});
    const auto read = [&](std::size_t offset) {
      return file.read(offset + first * table.stride, count * table.stride, "rows").data();
    };
    const std::size_t start = table.columns.front().offset;
    const char* rows = table.by_column ? nullptr : read(start);
    for (const auto& [field, column] : wanted)
      fill(loaded.snapshot, first, field, column,
           table.by_column ? read(column.offset) : rows + (column.offset - start), table.stride);
  }
  columns.finish(loaded);
  return loaded;
}

void write_npy_array(const std::filesystem::path& path, std::span<const double> values, std::size_t width) {
  write_together({&path, 1}, [&](OutputFile& out, std::size_t) {
    out.write(npy_start("'<f8'", fmt::format("{}, {}", values.size() / width, width)));
    for (const double value : values) out.put(value, is_foreign(false));
  });
}

void write_npy(const std::filesystem::path& path, const Snapshot& snapshot) {
  const bool labelled = has_components(snapshot.particles);
  write_together({&path, 1}, [&](OutputFile& out, std::size_t) {
    const auto put = [&](auto... values) { (out.put(values, is_foreign(false)), ...); };
    out.write(header_for(snapshot, labelled));
    for (std::size_t i = 0; i < snapshot.particles.size(); ++i) {
      const Particle& p = snapshot.particles[i];
      put(p.id, p.mass, p.position.x, p.position.y, p.position.z, p.velocity.x, p.velocity.y, p.velocity.z);
      if (labelled) put(static_cast<std::int32_t>(p.component.type), std::int32_t{p.component.group});
      if (!snapshot.softenings.empty()) put(snapshot.softenings[i]);
      if (!snapshot.accelerations.empty())
        put(snapshot.accelerations[i].x, snapshot.accelerations[i].y, snapshot.accelerations[i].z);
      if (!snapshot.potentials.empty()) put(snapshot.potentials[i]);
    }
  });
}

}  // namespace polyglow
