#include "app/io/reports/analysis_report.hpp"

#include <fmt/format.h>

#include <glm/geometric.hpp>
#include <numbers>

namespace polyglow {
namespace {

NamedValues values_of(const Shell& shell) {
  return {{"radius", shell.radius()},
          {"inner", shell.inner},
          {"outer", shell.outer},
          {"density", shell.density},
          {"enclosed_mass", shell.enclosed_mass},
          {"dispersion", glm::length(shell.dispersion) / std::numbers::sqrt3},
          {"radial_dispersion", shell.dispersion.x},
          {"polar_dispersion", shell.dispersion.y},
          {"azimuthal_dispersion", shell.dispersion.z},
          {"radial_velocity", shell.mean_velocity.x},
          {"rotation", shell.mean_velocity.z}};
}

NamedValues values_of(const ComponentAnalysis& component) {
  NamedValues values{{"bound_mass", component.bound_mass},
                     {"kinetic", component.kinetic},
                     {"potential", component.potential},
                     {"energy", component.kinetic + component.potential}};
  for (std::size_t k = 0; k < component.radii.size(); ++k)
    values.emplace_back(fmt::format("r{:.0f}", 100 * lagrangian_fractions.at(k)), component.radii[k]);
  return values;
}

NamedValues values_of(const BodyOrbit& orbit) {
  const Orbit& own = orbit.elements;
  return {{"semi_major_axis", own.semi_major_axis},
          {"eccentricity", own.eccentricity},
          {"inclination", own.inclination},
          {"node", own.node},
          {"periapsis", own.periapsis},
          {"longitude", own.longitude},
          {"period", orbit.period}};
}

Json profile_json(std::span<const Shell> shells) {
  Json profile{{"count", Json::array()}};
  for (const auto& [name, value] : values_of(Shell())) profile[name] = Json::array();
  for (const Shell& shell : shells) {
    profile["count"].push_back(shell.count);
    for (const auto& [name, value] : values_of(shell)) profile[name].push_back(value);
  }
  return profile;
}

Json spectrum_json(const PowerSpectrum& spectrum) {
  if (spectrum.bins.empty()) return {};
  Json all{{"shot_noise", spectrum.shot_noise}};
  for (const SpectrumBin& bin : spectrum.bins) {
    all["k"].push_back(bin.wave_number);
    all["power"].push_back(bin.power);
    all["modes"].push_back(bin.waves);
  }
  return all;
}

Json box_json(const BoxAnalysis& box) {
  Json haloes = Json::array();
  for (const Halo& halo : box.haloes.haloes)
    haloes.push_back({{"count", halo.count},
                      {"mass", halo.mass},
                      {"centre", to_json(halo.centre)},
                      {"velocity", to_json(halo.velocity)},
                      {"radius", halo.radius}});
  return {{"box", box.side},
          {"redshift", box.redshift ? Json(*box.redshift) : Json()},
          {"power_spectrum", spectrum_json(box.matter)},
          {"dark_matter_spectrum", spectrum_json(box.dark_matter)},
          {"linking_length", box.haloes.linking_length},
          {"haloes", haloes}};
}

}  // namespace

Json analysis_json(const Analysis& analysis) {
  Json all{{"time", analysis.time}, {"components", Json::array()}, {"orbits", Json::array()}};
  for (const ComponentAnalysis& component : analysis.components) {
    Json own{{"name", component.name()},
             {"count", component.count},
             {"mass", component.mass},
             {"centre", to_json(component.centre)},
             {"velocity", to_json(component.velocity)},
             {"axis", to_json(component.axis)},
             {"off_centre", component.off_centre}};
    for (const auto& [name, value] : values_of(component)) own[name] = value;
    own["profile"] = profile_json(component.profile);
    all["components"].push_back(own);
  }
  for (const BodyOrbit& orbit : analysis.orbits) {
    Json own{{"body", orbit.body}, {"primary", orbit.primary}};
    for (const auto& [name, value] : values_of(orbit)) own[name] = value;
    all["orbits"].push_back(own);
  }
  if (analysis.box) all.update(box_json(*analysis.box));
  return all;
}

std::string profiles_csv(const Analysis& analysis) {
  std::string text = "component,count";
  for (const auto& [name, value] : values_of(Shell())) text += "," + name;
  for (const ComponentAnalysis& component : analysis.components) {
    for (const Shell& shell : component.profile) {
      text += fmt::format("\n{},{}", component.name(), shell.count);
      for (const auto& [name, value] : values_of(shell)) text += fmt::format(",{}", value);
    }
  }
  return text + '\n';
}

NamedValues diagnostics_columns(const Analysis& analysis) {
  NamedValues columns;
  if (const auto& box = analysis.box) {
    const std::vector<Halo>& haloes = box->haloes.haloes;
    columns = {{"haloes", static_cast<double>(haloes.size())},
               {"heaviest_halo", haloes.empty() ? 0 : haloes.front().mass}};
    for (std::size_t k = 0; k < std::min<std::size_t>(box->matter.bins.size(), 16); ++k)
      columns.emplace_back(fmt::format("power{}", k + 1), box->matter.bins[k].power);
  }
  const auto add = [&](const std::string& owner, const NamedValues& values) {
    for (const auto& [name, value] : values) columns.emplace_back(fmt::format("{}_{}", owner, name), value);
  };
  for (const ComponentAnalysis& component : analysis.components) {
    const glm::dvec3& at = component.centre;
    const glm::dvec3& v = component.velocity;
    add(component.name(), {{"x", at.x}, {"y", at.y}, {"z", at.z}, {"vx", v.x}, {"vy", v.y}, {"vz", v.z}});
    add(component.name(), values_of(component));
  }
  for (const BodyOrbit& orbit : analysis.orbits) {
    const std::string name = fmt::format("body{}", orbit.body);
    add(name, {{"primary", static_cast<double>(orbit.primary)}});
    add(name, values_of(orbit));
  }
  return columns;
}

}  // namespace polyglow
