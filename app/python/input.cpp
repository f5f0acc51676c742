#include "app/setup/input.hpp"

#include "app/python/binding.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/large_list.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow::python {
namespace {

template <typename Value>
nb::object column_of(const Particles& particles, std::size_t width, const auto& value_of) {
  std::vector<Value> values;
  resize_large(values, width * particles.size());
  for_each_row(particles.size(), [&](std::size_t row) {
    for (std::size_t k = 0; k < width; ++k)
      values[row * width + k] = value_of(particles[row], static_cast<int>(k));
  });
  return numpy_array(std::move(values), width);
}

nb::object units_tuple(const std::optional<PhysicalUnits>& units) {
  return units ? nb::object(nb::make_tuple(units->length, units->mass, units->velocity)) : nb::none();
}

nb::dict other_arrays(OtherFields& others) {
  nb::dict arrays;
  for (auto& [name, field] : others.all()) {
    arrays[message_for(name)] = !field.texts.empty() ? nb::object(messages_for(field.texts))
                                : !field.integers.empty()
                                    ? numpy_array(std::move(field.integers), field.width)
                                    : numpy_array(std::move(field.reals), field.width);
  }
  return arrays;
}

OpenedInput open_input(const std::filesystem::path& path, const nb::dict& keywords, bool other_fields) {
  if (path.empty()) throw InputError("the input has no name; give a file or a built-in scene");
  Options options = options_from(keywords);
  options.input = path.string();
  options.reading.other_fields = other_fields;
  const nb::gil_scoped_release released;
  return OpenedInput(options);
}

Loaded take_input(OpenedInput input) {
  const nb::gil_scoped_release released;
  return std::move(input).take();
}

nb::dict load(const std::filesystem::path& path, const nb::dict& keywords, bool other_fields) {
  Loaded loaded = take_input(open_input(path, keywords, other_fields));
  Snapshot& snapshot = loaded.snapshot;
  // A checkpoint keeps the softenings that its run chose only in its restart.
  if (is_checkpoint(snapshot)) record_softenings(snapshot, snapshot.restart->parameters);
  nb::dict all = particle_arrays(snapshot);
  all["time"] = snapshot.time;
  all["G"] = snapshot.gravitational_constant;
  all["units"] = units_tuple(snapshot.units);
  all["softening_kernel"] = name_of(snapshot.kernel);
  all["box_size"] = snapshot.box_size > 0 ? std::optional(snapshot.box_size) : std::nullopt;
  all["redshift"] = snapshot.cosmology ? std::optional(snapshot.cosmology->redshift) : std::nullopt;
  all["format"] = loaded.format;
  all["fields"] = other_arrays(loaded.other_fields);
  all["notes"] = messages_for(loaded.notes);
  return all;
}

/// Returns the positions of some evenly spread particles.
nb::object sample_positions(const OpenedInput& input) {
  constexpr std::size_t most = 2048;
  const auto pick = [](const Snapshot& all) {
    return pick_particles(all, spread_indices(all.count(), most));
  };
  const Particles sample =
      input.snapshot().particles.empty() ? pick(take_input(input).snapshot) : pick(input.snapshot());
  return column_of<double>(sample, 3, [](const Particle& own, int axis) { return own.position[axis]; });
}

}  // namespace

nb::dict particle_arrays(const Snapshot& snapshot) {
  const Particles& particles = snapshot.particles;
  nb::dict arrays;
  arrays["positions"] =
      column_of<double>(particles, 3, [](const Particle& own, int axis) { return own.position[axis]; });
  arrays["velocities"] =
      column_of<double>(particles, 3, [](const Particle& own, int axis) { return own.velocity[axis]; });
  arrays["masses"] = column_of<double>(particles, 1, [](const Particle& own, int) { return own.mass; });
  const nb::object ids =
      column_of<std::int64_t>(particles, 1, [](const Particle& own, int) { return own.id; });
  arrays["ids"] = snapshot.unsigned_ids ? ids.attr("view")("uint64") : ids;
  arrays["types"] = column_of<std::uint8_t>(
      particles, 1, [](const Particle& own, int) { return static_cast<std::uint8_t>(own.component.type); });
  arrays["groups"] =
      column_of<std::uint8_t>(particles, 1, [](const Particle& own, int) { return own.component.group; });
  arrays["softenings"] = snapshot.softening ? numpy_array(std::vector(particles.size(), *snapshot.softening))
                         : snapshot.softenings.empty() ? nb::none()
                                                       : numpy_array(snapshot.softenings);
  return arrays;
}

Snapshot snapshot_from(const nb::dict& arrays) {
  const auto positions = nb::cast<ArrayIn<double>>(arrays["positions"]);
  const auto velocities = nb::cast<ArrayIn<double>>(arrays["velocities"]);
  const auto masses = nb::cast<ArrayIn<double>>(arrays["masses"]);
  const auto ids = nb::cast<ArrayIn<std::int64_t>>(arrays["ids"]);
  const auto types = nb::cast<ArrayIn<std::uint8_t>>(arrays["types"]);
  const auto groups = nb::cast<ArrayIn<std::uint8_t>>(arrays["groups"]);
  Snapshot snapshot{.particles = {},
                    .time = nb::cast<double>(arrays["time"]),
                    .unsigned_ids = nb::cast<bool>(arrays["unsigned_ids"])};
  if (const auto own = nb::cast<std::optional<ArrayIn<double>>>(arrays["softenings"]))
    snapshot.softenings.assign(own->data(), own->data() + own->size());
  if (const auto units = nb::cast<std::optional<std::array<double, 3>>>(arrays["units"])) {
    snapshot.units = {(*units)[0], (*units)[1], (*units)[2]};
    snapshot.gravitational_constant = snapshot.units->gravitational_constant();
  }
  snapshot.gravitational_constant =
      nb::cast<std::optional<double>>(arrays["G"]).value_or(snapshot.gravitational_constant);

  const nb::gil_scoped_release released;
  reserve_particles(snapshot.particles, masses.size());
  snapshot.particles.resize(masses.size());
  const auto vector_at = [](const ArrayIn<double>& all, std::size_t row) {
    return glm::dvec3(all.data()[3 * row], all.data()[3 * row + 1], all.data()[3 * row + 2]);
  };
  for_each_row(masses.size(), [&](std::size_t row) {
    snapshot.particles[row] = {ids.data()[row],
                               masses.data()[row],
                               vector_at(positions, row),
                               vector_at(velocities, row),
                               {static_cast<ParticleType>(types.data()[row]), groups.data()[row]}};
  });
  return snapshot;
}

void bind_input(nb::module_& module) {
  module.def("load", load);
  nb::class_<OpenedInput>(module, "Input")
      .def_static("open", [](const std::filesystem::path& path,
                             const nb::dict& keywords) { return open_input(path, keywords, false); })
      .def_static("of_arrays",
                  [](const nb::dict& arrays, const nb::dict& keywords) {
                    return OpenedInput("the particles", snapshot_from(arrays), options_from(keywords).box);
                  })
      .def_prop_ro("units", [](const OpenedInput& input) { return units_tuple(input.units().physical); })
      .def("sample_positions", sample_positions);
}

}  // namespace polyglow::python
