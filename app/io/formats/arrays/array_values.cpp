#include "app/io/formats/arrays/array_values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/files/input_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

bool is_number(NumberType type) {
  if (type.kind == 'f') return type.width == 4 || type.width == 8;
  return (type.kind == 'i' || type.kind == 'u') && type.width <= 8 && std::has_single_bit(type.width);
}

std::int64_t integer_at(NumberType type, const char* at) {
  const auto as = [&]<typename Signed>(Signed) -> std::int64_t {
    if (type.kind == 'i') return decode<Signed>(at, type.swapped);
    return static_cast<std::int64_t>(decode<std::make_unsigned_t<Signed>>(at, type.swapped));
  };
  if (type.width <= 2) return type.width == 1 ? as(std::int8_t()) : as(std::int16_t());
  return type.width == 4 ? as(std::int32_t()) : as(std::int64_t());
}

double real_at(NumberType type, const char* at) {
  if (type.kind == 'f') return RealFormat{type.width, type.swapped}.at(at);
  return static_cast<double>(integer_at(type, at));
}

void set_id(Snapshot& snapshot, std::int64_t& id, std::size_t index, NumberType type, const char* at) {
  if (type.kind != 'f') {
    id = integer_at(type, at);
    if (id < 0 && type.kind == 'u') snapshot.unsigned_ids = true;
    return;
  }
  const double value = real_at(type, at);
  if (value != std::trunc(value) || std::abs(value) > 0x1p53) {
    throw InputError(fmt::format("row {}: the id is {}; make it a whole number, or use {} if it is no id",
                                 index + 1, value, option_name("columns")));
  }
  id = static_cast<std::int64_t>(value);
}

void set_field(Snapshot& snapshot, Field field, const ColumnBatch& batch, std::size_t first) {
  const std::span particles = std::span(snapshot.particles).subspan(batch.first - first, batch.count);
  const NumberType type = batch.type;
  const auto each = [&](const auto& set) {
    const bool usual = type.kind == 'f' && type.width == 8 && !type.swapped;
    const std::size_t stride = batch.stride;
    const char* at = batch.values;
    for (Particle& particle : particles) {
      set(particle, usual ? decode<double>(at, false) : real_at(type, at));
      at += stride;
    }
  };
  const int axis = (static_cast<int>(field) - static_cast<int>(Field::x)) % 3;
  if (field == Field::id) {
    for (std::size_t row = 0; row < batch.count; ++row)
      set_id(snapshot, particles[row].id, batch.first + row, type, batch.values + row * batch.stride);
  } else if (field == Field::mass) {
    each([](Particle& p, double value) { p.mass = value; });
  } else if (field <= Field::z) {
    each([&](Particle& p, double value) { p.position[axis] = value; });
  } else if (field <= Field::vz) {
    each([&](Particle& p, double value) { p.velocity[axis] = value; });
  } else if (field == Field::type) {
    each([](Particle& p, double value) {
      if (const auto own = category(value, Field::type)) p.component.type = static_cast<ParticleType>(*own);
    });
  } else if (field == Field::group) {
    each([](Particle& p, double value) { p.component.group = category(value, Field::group).value_or(0); });
  } else {
    each([&](Particle&, double value) { snapshot.softenings.push_back(value); });
  }
}

}  // namespace

double real_of(const ColumnBatch& batch, std::size_t row) {
  return is_number(batch.type) ? real_at(batch.type, batch.values + row * batch.stride) : NAN;
}

void take_column(const ColumnBatch& batch, std::size_t first, const Columns& columns,
                 MetadataColumns& metadata, Loaded& loaded) {
  Particles& particles = loaded.snapshot.particles;
  for (std::size_t index = first + particles.size(); index < batch.first + batch.count; ++index)
    particles.push_back({static_cast<std::int64_t>(index)});
  for (std::size_t index = 0; index < metadata.places().size(); ++index) {
    for (std::size_t row = 0; metadata.places()[index] == batch.column && row < batch.count; ++row)
      metadata.take(index, real_of(batch, row));
  }
  for (Field field = Field::id; field <= Field::softening; field = after(field, 1)) {
    if (columns[field] != batch.column) continue;
    if (is_number(batch.type)) return set_field(loaded.snapshot, field, batch, first);
    if (field == Field::id || field == Field::type || field == Field::group)
      return loaded.skip(std::string(name_of(field)));
    throw InputError(fmt::format("{} has the type {}{}; save it as float64", name_of(field),
                                 printable({&batch.type.kind, 1}), batch.type.width));
  }
}

void take_other_column(const ColumnBatch& batch, std::size_t column, OtherField& field) {
  // NumPy stores a truth value as a byte.
  const NumberType type = batch.type.kind == 'b' ? NumberType{'u', 1} : batch.type;
  for (std::size_t row = 0; row < batch.count; ++row) {
    const std::size_t place = (batch.first + row) * field.width + column;
    if (type.kind != 'f' && is_number(type)) {
      field.set(place, integer_at(type, batch.values + row * batch.stride));
    } else {
      field.set(place, real_of(batch, row));
    }
  }
}

}  // namespace polyglow
