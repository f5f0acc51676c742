#include "compute/settings/setting_table.hpp"

#include <algorithm>

#include "compute/model/option_name.hpp"

/// Selects the member of this name in Parameters, Preferences and Automatic alike.
#define POLYGLOW_MEMBER(name) SettingMember::of([](auto& all) -> auto& { return all.name; })

namespace polyglow {
namespace {

std::vector<std::string_view> method_names(const auto& methods) {
  std::vector<std::string_view> names(methods.size());
  std::ranges::transform(methods, names.begin(), [](const auto& traits) { return traits.name; });
  return names;
}

std::vector<Setting> make_setting_table() {
  using Commands = SettingOption::Commands;
  using Section = SettingControl::Section;
  std::vector<Setting> table;
  table.push_back(
      {.key = "dt",
       .keyword = "time_step",
       .member = POLYGLOW_MEMBER(time_step),
       .range = SettingRange::above(0),
       .unit = "time",
       .help = "The time step of all particles or, with block steps or Hermite, the longest step. In a "
               "cosmological box it is in the logarithm of the scale factor",
       .fallback = "chosen for the system",
       .automatic_bit = 3,
       .attribute = "TimeStep",
       .option = {Commands::stepping},
       .control = {Section::basics, "Time step"}});
  table.push_back({.key = "softening",
                   .member = POLYGLOW_MEMBER(softening),
                   .range = SettingRange::at_least(0),
                   .unit = "length",
                   .help = "The Plummer-equivalent softening length, which may be 0",
                   .fallback = "the input's, or chosen for each component",
                   .automatic_bit = 0,
                   .attribute = "Softening",
                   .control = {Section::basics, "Softening"}});
  table.push_back({.key = "G",
                   .keyword = "gravitational_constant",
                   .member = POLYGLOW_MEMBER(gravitational_constant),
                   .range = SettingRange::above(0),
                   .unit = "length^3 / (mass time^2)",
                   .help = "The gravitational constant in the input's units, such as 6.674e-11 in SI",
                   .fallback = "the input's, else 1",
                   .attribute = "G",
                   .option = {Commands::converting},
                   .control = {Section::basics, "G"}});
  table.push_back({.key = "solver",
                   .scene_key = "name",
                   .member = POLYGLOW_MEMBER(solver),
                   .choices = method_names(solver_traits),
                   .accepts_auto = true,
                   .help = "How gravity is computed: by direct summation over all pairs, or with the tree",
                   .fallback = "the faster for the system's size",
                   .automatic_bit = 6,
                   .attribute = "TreeSolver",
                   .control = {Section::basics, "Solver"}});
  table.push_back({.key = "accuracy",
                   .member = POLYGLOW_MEMBER(accuracy),
                   .range = {1e-5, 0.1},
                   .help = "The tree's relative force error at the 99th percentile",
                   .advice = "for a smaller error, use " + option_name("solver", "direct"),
                   .applies = [](const Parameters& all) { return traits_of(all.solver).approximate; },
                   .attribute = "Accuracy",
                   .control = {Section::basics, "Accuracy"}});
  table.push_back({.key = "precision",
                   .member = POLYGLOW_MEMBER(precision),
                   .choices = {"single", "double"},
                   .help = "The precision of the simulation, and of Gadget 1 and 2 output. Double precision "
                           "needs the direct solver",
                   .fallback = "single, or double for a few bodies or a coarse, young box",
                   .automatic_bit = 5,
                   .attribute = "DoublePrecision",
                   .option = {Commands::converting},
                   .control = {Section::steps, "Precision"}});
  table.push_back({.key = "integrator",
                   .member = POLYGLOW_MEMBER(integrator),
                   .choices = method_names(integrator_traits),
                   .help =
                       "Leapfrog is kick-drift-kick. Hermite is of fourth order, with adaptive block steps "
                       "for close encounters, and needs the direct solver",
                   .fallback = "chosen for the system",
                   .automatic_bit = 1,
                   .option = {Commands::stepping},
                   .control = {Section::steps, "Integrator"}});
  table.push_back(
      {.key = "block_steps",
       .member = POLYGLOW_MEMBER(block_steps),
       .help = "Under leapfrog, each particle halves the time step as often as it needs",
       .fallback = "chosen for the system",
       .applies = [](const Parameters& all) { return !traits_of(all.integrator).always_adaptive; },
       .automatic_bit = 2,
       .option = {Commands::stepping, "shared_steps", "Use leapfrog, with one step for all particles"},
       .control = {Section::steps, "Block steps"}});
  table.push_back({.key = "step_tolerance",
                   .member = POLYGLOW_MEMBER(step_tolerance),
                   .range = {1e-10, 1000},
                   .help = "The tolerance of the step criterion. A smaller one gives shorter block steps",
                   .fallback = "chosen for the system",
                   .applies = [](const Parameters& all) { return all.adaptive(); },
                   .automatic_bit = 4,
                   .option = {Commands::stepping},
                   .control = {Section::steps, "Tolerance"}});
  table.push_back({.key = "softening_kernel",
                   .member = POLYGLOW_MEMBER(kernel),
                   .choices = {kernel_names.begin(), kernel_names.end()},
                   .help = "The shape of the softening. The spline is Newtonian beyond 2.8 softening lengths",
                   .fallback = "that of the input's own softenings, else plummer",
                   .control = {Section::softening, "Kernel", "kernel"}});
  table.push_back({.key = "own_softenings",
                   .member = POLYGLOW_MEMBER(own_softenings),
                   .help = "Whether a particle uses the softening that its file or its component gives it",
                   .fallback = "on if the input has such softenings and no common one is given",
                   .option = {Commands::none},
                   .control = {Section::softening, "The input's own softenings"}});
  table.push_back(
      {.key = "type_softenings",
       .member = POLYGLOW_MEMBER(type_softenings),
       .range = SettingRange::at_least(0),
       .unit = "length",
       .help = "The softening of all particles of one type, which overrides their other softenings",
       .option = {Commands::none},
       .control = {Section::softening, "Softening by type", "softening"}});
  table.push_back({.key = "self_gravity",
                   .member = POLYGLOW_MEMBER(self_gravity),
                   .help = "Whether the particles attract each other",
                   .control = {Section::external_forces, "Self-gravity", "self-gravity"}});
  table.push_back({.key = "softening_redshift",
                   .member = POLYGLOW_MEMBER(softening_redshift),
                   .range = SettingRange::at_least(-1),
                   .help =
                       "In a cosmological box, softenings are comoving down to this redshift, and then keep "
                       "their physical lengths. With -1 they stay comoving",
                   .fallback = "that of the input's own softenings, else -1",
                   .applies = [](const Parameters& all) { return all.box.comoving(); },
                   .control = {Section::softening, "Physical from redshift"}});
  return table;
}

}  // namespace

std::span<const Setting> setting_table() {
  static const std::vector<Setting> table = make_setting_table();
  return table;
}

const Setting* find_setting(std::string_view key) {
  const std::span<const Setting> table = setting_table();
  const auto found = std::ranges::find(table, key, &Setting::key);
  return found == table.end() ? nullptr : &*found;
}

std::vector<const Setting*> settings_starting_with(std::span<const std::string_view> keys) {
  std::vector<const Setting*> rows(keys.size());
  std::ranges::transform(keys, rows.begin(), find_setting);
  for (const Setting& setting : setting_table()) {
    if (std::ranges::find(keys, setting.key) == keys.end()) rows.push_back(&setting);
  }
  return rows;
}

}  // namespace polyglow

#undef POLYGLOW_MEMBER
