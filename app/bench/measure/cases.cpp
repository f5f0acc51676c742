#include "app/bench/measure/cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::array all_cases{
    BenchCase{"direct-16k", 1, CaseKind::direct, 16'384, true},
    BenchCase{"direct-64k", 1, CaseKind::direct, 65'536},
    BenchCase{"direct-1m", 1, CaseKind::direct, 1'048'576},
    BenchCase{"tree-32k", 1, CaseKind::tree, 32'768, true},
    BenchCase{"tree-1m", 1, CaseKind::tree, 1'048'576},
    BenchCase{"tree-16m", 1, CaseKind::tree, 16'777'216},
    BenchCase{.name = "tree-mixed-32k", .kind = CaseKind::tree, .count = 32'768, .mixed = true},
    BenchCase{.name = "tree-mixed-1m", .kind = CaseKind::tree, .count = 1'048'576, .mixed = true},
    BenchCase{.name = "tree-mixed-16m", .kind = CaseKind::tree, .count = 16'777'216, .mixed = true},
    BenchCase{"blocks-32k", 1, CaseKind::blocks, 32'768},
    BenchCase{"blocks-2m", 1, CaseKind::blocks, 2'097'152},
    BenchCase{"hermite-16k", 1, CaseKind::hermite, 16'384},
    BenchCase{"hermite-128k", 1, CaseKind::hermite, 131'072},
    BenchCase{"draw-256k", 2, CaseKind::draw, 262'144, true},
    BenchCase{"draw-16m", 2, CaseKind::draw, 16'777'216},
    BenchCase{"buffer-shared", 2, CaseKind::buffer, 16'384, true, BufferPath::shared},
    BenchCase{"buffer-mapped", 2, CaseKind::buffer, 16'384, true, BufferPath::mapped},
    BenchCase{"buffer-staged", 2, CaseKind::buffer, 16'384, true, BufferPath::staged},
};
constexpr BenchCase sustained{"sustain", 1, CaseKind::direct, 65'536};

void check_name(const std::string& name, double sustain_seconds) {
  if (name == sustained.name && sustain_seconds == 0)
    throw InputError("the case 'sustain' needs a length; add --sustain SECONDS");
  std::string known;
  for (const BenchCase& bench_case : all_cases) {
    if (name == bench_case.name || name == name_of(bench_case.kind) || name == sustained.name) return;
    known += fmt::format("{}, ", bench_case.name);
  }
  throw InputError(
      fmt::format("there is no case '{}'; choose from {}sustain, or the kinds direct, tree, blocks, hermite, "
                  "draw and buffer",
                  name, known));
}

}  // namespace

std::string_view name_of(CaseKind kind) {
  constexpr std::array<std::string_view, 6> names{"direct", "tree", "blocks", "hermite", "draw", "buffer"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view BenchCase::scene() const {
  if (kind == CaseKind::blocks) return "hernquist";
  return steps() && !mixed ? "plummer" : "collision";
}

Parameters BenchCase::parameters() const {
  if (kind == CaseKind::hermite) return {.time_step = 1.0 / 128, .integrator = IntegratorKind::hermite};
  if (kind == CaseKind::blocks) {
    Parameters blocks{.softening = 0.001, .time_step = 0.125, .solver = SolverKind::tree, .accuracy = 1e-3};
    blocks.block_steps = true;
    return blocks;
  }
  if (mixed) {
    Parameters spline{.softening = 0.01,
                      .time_step = 1e-3,
                      .solver = SolverKind::tree,
                      .accuracy = 1e-3,
                      .kernel = SofteningKernel::spline};
    spline.type_softenings[static_cast<std::size_t>(ParticleType::halo)] = 0.04;
    return spline;
  }
  if (kind == CaseKind::tree) return {.time_step = 1e-4, .solver = SolverKind::tree, .accuracy = 1e-3};
  return {.softening = 0.01, .time_step = 1e-3};
}

Snapshot BenchCase::system() const {
  if (scene() == "collision") return make_scene(scene(), count, seed()).value();
  Random random(seed());
  if (adaptive())
    return {make_particles(kind == CaseKind::blocks ? draw_hernquist : draw_plummer, count, random)};
  return {make_unequal_plummer(count, random)};
}

double BenchCase::tolerance() const {
  if (kind == CaseKind::direct) return 1e-5;
  // Hermite finds its forces at the predicted positions, which differ a little from the final ones.
  if (kind == CaseKind::hermite) return 1e-4;
  // Layers are 16-bit floats, which a driver may round towards 0.
  return steps() ? parameters().accuracy : 2e-3;
}

std::string_view BenchCase::unit() const {
  if (!steps()) return "pictures/s";
  if (adaptive()) return "particle steps/s";
  return kind == CaseKind::direct ? "interactions/s" : "particles/s";
}

double BenchCase::work() const {
  if (!steps()) return 1;
  if (adaptive()) return (kind == CaseKind::blocks ? 13 : 6) * static_cast<double>(count);
  return static_cast<double>(kind == CaseKind::direct ? count * count : count);
}

double BenchCase::guessed_flops() const {
  if (kind == CaseKind::direct) return 30 * work();
  if (adaptive()) return (kind == CaseKind::blocks ? 6e5 : 150 * static_cast<double>(count)) * work();
  return (kind == CaseKind::tree ? 3e5 : 1.5e5) * static_cast<double>(count);
}

std::vector<BenchCase> choose_cases(std::span<const std::string> names, bool quick, double sustain_seconds) {
  for (const std::string& name : names) check_name(name, sustain_seconds);
  const auto has = [&](std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  std::vector<BenchCase> chosen;
  for (BenchCase bench_case : all_cases) {
    bench_case.named = has(bench_case.name);
    if (bench_case.named ||
        ((names.empty() || has(name_of(bench_case.kind))) && (bench_case.quick || !quick)))
      chosen.push_back(bench_case);
  }
  if (sustain_seconds > 0) {
    chosen.push_back(sustained);
    chosen.back().sustain_seconds = sustain_seconds;
    chosen.back().named = true;
  }
  return chosen;
}

}  // namespace polyglow
