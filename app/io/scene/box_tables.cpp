#include "app/io/scene/box_tables.hpp"

#include <fmt/format.h>

#include "app/io/formats/sliced_reading.hpp"
#include "app/io/scene/spectrum_table.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

BoxRequest read_box(const TomlTable& top) {
  BoxRequest request{top.positive("box")};
  const auto table = top.table("cosmology");
  if (!table) return request;
  std::vector<std::string_view> names;
  names.reserve(cosmology_values.size());
  for (const CosmologyValue& key : cosmology_values) names.push_back(key.name);
  table->allow(names);
  for (const CosmologyValue& key : cosmology_values)
    request.*key.member = table->number(key.name, key.least, key.most);
  return request;
}

ScenePart read_box_part(const TomlTable& table, const std::filesystem::path& folder, Loaded& origin,
                        Communicator& ranks) {
  table.allow({"model", "count", "omega_baryon", "sigma_8", "spectral_index", "spectrum", "colour",
               "softening", "name"});
  ScenePart part{.model = Model::box,
                 .count = table.whole("count", 1, max_particles),
                 .softening = table.positive("softening")};
  SpectrumRequest& request = part.spectrum;
  request.omega_baryon = table.number("omega_baryon", 0, 50);
  request.sigma_8 = table.number("sigma_8", 1e-6, 10);
  request.spectral_index = table.number("spectral_index", -3, 3).value_or(request.spectral_index);
  const auto name = table.text("spectrum");
  if (!name) return part;

  if (request.omega_baryon)
    table.fail("omega_baryon", "omega_baryon is for the built-in transfer function; remove it or spectrum");
  const std::filesystem::path path = origin.files.emplace_back(folder / *name);
  try {
    const SpectrumTable read =
        read_together(ranks, [&] { return read_spectrum_table(path, request.spectral_index); });
    request.table = read.spectrum;
    if (request.sigma_8) return part;
    if (!read.has_amplitude) {
      request.sigma_8 = SpectrumShape().sigma_8;
      origin.note(fmt::format("its transfer function is given a sigma_8 of {}", *request.sigma_8));
      return part;
    }
    const double own = read.spectrum.sigma_8();
    if (own < 0.5 || own > 1.5)
      throw InputError(
          fmt::format("its sigma_8 is {:.3g}, so it is hardly of redshift 0; give sigma_8", own));
    origin.note(fmt::format("its spectrum is taken to be of redshift 0, with a sigma_8 of {:.4g}", own));
  } catch (const InputError& error) {
    table.fail("spectrum", fmt::format("{}: {}", path.string(), error.what()));
  }
  return part;
}

}  // namespace polyglow
