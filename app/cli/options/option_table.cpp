#include "app/cli/options/option_table.hpp"

#include "app/cli/options/option_values.hpp"
#include "app/cli/options/physics_options.hpp"
#include "app/io/formats/snapshot_output.hpp"

namespace polyglow {
namespace {

using namespace option_values;

double seconds(Text text) {
  constexpr const char* wanted = "a number of seconds from 0.1 to 1000000";
  if (real(text, wanted) < 0.1 || real(text) > 1e6) throw InputError(wanted);
  return real(text);
}

void set_colouring(Options& options, Text text) {
  constexpr Text prefix = "field:";
  std::array names = colouring_names;
  names.back() = "field:NAME";
  const bool field = text.starts_with(prefix) && text != prefix;
  options.look.colouring = field ? Colouring::field : named<Colouring>(text, names);
  if (field) options.look.field = text.substr(prefix.size());
}

void set_range(Options& options, Text text) {
  constexpr const char* wanted = "two numbers, such as 0.01,10";
  const auto ends = list(text, ',', wanted, not_negative);
  if (ends.size() != 2) throw InputError(wanted);
  options.look.range = {ends[0], ends[1]};
}

double box_side(Text text) {
  constexpr const char* wanted = "a number above 0";
  if (real(text, wanted) <= 0) throw InputError(wanted);
  return real(text);
}

void set_cosmology(Options& options, Text text) {
  constexpr const char* wanted = "names with numbers, such as omega_matter=0.3,h=0.7";
  for (const Text entry : list(text, ',', wanted, [](Text part) { return part; })) {
    const std::size_t sign = entry.find('=');
    if (sign == Text::npos) throw InputError(wanted);
    set_cosmology_value(options.box, entry.substr(0, sign), real(entry.substr(sign + 1), wanted));
  }
}

void set_hidden(Options& options, Text text) {
  options.look.hidden =
      list(text, ',', "some of gas, halo, disk, bulge, star and boundary, with commas between",
           [](Text part) { return named<ParticleType>(part, type_names); });
}

std::size_t device_index(Text text) {
  return whole(text, 0, 1'000'000);
}

void set_devices(Options& options, Text text) {
  options.all_devices = text == "all";
  if (options.all_devices) return;
  options.plan.devices =
      list(text, ',', "'all', or indices from 'polyglow devices' such as 0,1", device_index);
}

void set_size(Options& options, Text text) {
  constexpr const char* wanted = "a width and a height from 16 to 16384, such as 1920x1080";
  const auto sides =
      list(text, 'x', wanted, [](Text part) { return static_cast<int>(whole(part, 16, 16384)); });
  if (sides.size() != 2) throw InputError(wanted);
  options.size = {sides[0], sides[1]};
}

void set_forces(Options& options, Text text) {
  const auto is_potential = [](Text part) {
    return choice<bool>(part, {{"potential", true}, {"acceleration", false}});
  };
  for (const bool potential :
       list(text, ',', "potential, acceleration, or both with a comma between", is_potential))
    (potential ? options.potentials : options.accelerations) = true;
}

constexpr std::uint64_t most_steps = 1'000'000'000'000;

// clang-format off
std::vector<Option> input_options() {
  return {
    {"--count", "N", "Particles in a scene", for_reading,
           [](Options& o, Text t) { o.count = whole(t, 1, max_particles); }},
    {"--seed", "S", "Random seed of a scene. Default: 1", for_reading,
           [](Options& o, Text t) { o.seed = whole(t, 0, UINT64_MAX); }},
    {"--columns", "LIST", "The columns of a table or of plain arrays, such as x,y,z,vx,vy,vz,_,mass; _ skips one",
           for_reading, [](Options& o, Text t) { o.reading.columns = t; }},
    {"--partial", "", "Open the given parts of a snapshot without the others", for_reading,
           [](Options& o, Text) { o.reading.partial = true; }},
    {"--isolated", "", "Take a cosmological or periodic snapshot in physical values, with no box and no "
           "expansion", for_reading, [](Options& o, Text) { o.isolated = true; }},
    {"--box", "L", "Make the system periodic, in a box of this side. Positions are wrapped into it", for_reading,
           [](Options& o, Text t) { o.box.side = box_side(t); }},
    {"--cosmology", "LIST", "Make it comoving, as in omega_matter=0.3,omega_lambda=0.7,h=0.7,redshift=49. Values "
           "that are left out come from the input", for_reading, set_cosmology},
  };
}

std::vector<Option> device_options() {
  return {
    {"--devices", "LIST", "One worker for each index, such as 0,2; an index may repeat; or 'all'. "
           "Default: every GPU, else the best CPU device; a CPU for a few bodies", for_computing | for_bench, set_devices},
    {"--shares", "LIST", "Fixed relative shares, such as 3,1. Default: balanced by measured time", for_computing,
           [](Options& o, Text t) {
             o.plan.shares = list(t, ',', "numbers that are not negative, such as 3,1", not_negative);
           }},
    {"--interop", "PATH", "How images get from OpenCL to OpenGL: auto, shared, mapped or staged", for_stepping,
           [](Options& o, Text t) {
             o.plan.interop = choice<std::optional<BufferPath>>(t, {{"auto", {}}, {"shared", BufferPath::shared},
                 {"mapped", BufferPath::mapped}, {"staged", BufferPath::staged}});
           }},
    {"--gl", "API", "auto, glx, egl or wgl. Default: GLX if there is an X display", for_stepping | for_bench,
           [](Options& o, Text t) {
             o.gl = choice<std::optional<GlApi>>(t, {{"auto", {}}, {"glx", GlApi::glx}, {"egl", GlApi::egl}, {"wgl", GlApi::wgl}});
           }},
    {"--kernels", "FORM", "auto, gpu or cpu. Default: the form for each device's type", for_computing,
           [](Options& o, Text t) {
             o.plan.kernels = choice<std::optional<KernelForm>>(t, {{"auto", {}}, {"gpu", KernelForm::gpu},
                 {"cpu", KernelForm::cpu}});
           }},
    {"--hang-seconds", "X", "A driver that is silent for this long has hung. Default: 30",
           for_computing | for_bench | for_doctor, [](Options& o, Text t) { o.hang_seconds = seconds(t); }},
    {"--unlisted-sharing", "LIST", "Devices to try GL sharing on, though their drivers do not list it. "
           "Ask the doctor first", for_stepping | for_bench, [](Options& o, Text t) {
             o.unlisted_sharing = list(t, ',', "indices from 'polyglow devices' such as 0,1", device_index);
           }},
  };
}

std::vector<Option> duration_options() {
  return {
    {"--steps", "N", "Steps to take; 0 moves nothing. 'run' takes 100 by default, and 'record' one a "
           "frame; the window pauses there",
           for_stepping, [](Options& o, Text t) { o.steps = whole(t, 0, most_steps); }},
    {"--until", "T", "Instead of --steps: end at this time on the simulation's clock, such as 10, 2Gyr, "
           "z=1 or a=0.5. A time before the start runs backwards. A cosmological box ends at z=0 by default", for_stepping,
           [](Options& o, Text t) { o.times.until = given_time(t); }},
  };
}

std::vector<Option> output_options() {
  return {
    {"--output", "FILE", "Write the result, in the format of its extension", for_saving | for_forces,
           [](Options& o, Text t) { o.output = path(t); }},
    {"--format", "NAME", "The format of snapshots: " + format_names(),
           for_saving | for_convert, [](Options& o, Text t) { o.writing.format = t; }},
    {"--as-stored", "", "Convert no value to the units that the output's format implies, even if other "
           "programs then misread it", for_saving | for_convert, [](Options& o, Text) { o.writing.as_stored = true; }},
    {"--files", "N", "Split a Gadget or HDF5 snapshot into this many files", for_convert,
           [](Options& o, Text t) { o.writing.files = whole(t, 1, 512); }},
    {"--byte-order", "NAME", "big or little. Default: big for Tipsy, little for Gadget", for_convert,
           [](Options& o, Text t) { o.writing.big_endian = choice<bool>(t, {{"big", true}, {"little", false}}); }},
    {"--compress", "", "Compress HDF5, losing nothing", for_run | for_convert,
           [](Options& o, Text) { o.writing.compress = true; }},
    {"--with", "LIST", "Add potential, acceleration or both to snapshots", for_saving, set_forces},
    {"--checkpoint", "FILE", "Keep a checkpoint here; give it as INPUT to resume", for_saving,
           [](Options& o, Text t) { o.checkpoint = path(t); }},
    {"--checkpoint-seconds", "X", "Wall-clock seconds between checkpoints. Default: 60", for_saving,
           [](Options& o, Text t) { o.checkpoint_seconds = not_negative(t); }},
    {"--resume", "", "Go on from the --checkpoint file if it exists, and else start from INPUT. The "
           "end is the same either way", for_saving, [](Options& o, Text) { o.resume = true; }},
    {"--overwrite", "", "Replace a series, diagnostics, frames or a checkpoint of another run, or of a "
           "later point of this one", for_stepping, [](Options& o, Text) { o.overwrite = true; }},
    {"--series", "FILE", "Write snapshots numbered by step: snap.hdf5 gives snap_000100.hdf5", for_run,
           [](Options& o, Text t) { o.series = path(t); }},
    {"--series-steps", "N", "Steps between those snapshots. Default: 100", for_run,
           [](Options& o, Text t) { o.series_steps = whole(t, 1, most_steps); }},
    {"--series-every", "T", "Instead of --series-steps: a snapshot at each multiple of this time, such as 100Myr",
           for_run, [](Options& o, Text t) { o.times.series_every = duration(t); }},
    {"--series-at", "LIST", "Instead of --series-steps: snapshots at these times, such as 500Myr,2Gyr or z=2,z=0", for_run,
           [](Options& o, Text t) { o.times.series_at = given_times(t); }},
    {"--diagnostics", "FILE.csv", "Log energies, momentum, angular momentum and Lagrangian radii", for_run,
           [](Options& o, Text t) { o.diagnostics = path(t); }},
    {"--diagnostics-steps", "N", "Steps between its rows. Default: 10", for_run,
           [](Options& o, Text t) { o.diagnostics_steps = whole(t, 1, most_steps); }},
    {"--analyse", "", "Add the results of 'polyglow analyse' to its rows, without the profiles", for_run,
           [](Options& o, Text) { o.analyse = true; }},
    {"--bins", "N", "Shells in each radial profile; 0 gives no profiles. Default: up to 24", for_analyse,
           [](Options& o, Text t) { o.analysis.bins = whole(t, 0, AnalysisRequest::most_bins); }},
    {"--edges", "LIST", "Instead of --bins: the radii between the shells, such as 0,1,2,4", for_analyse,
           [](Options& o, Text t) { o.analysis.edges = list(t, ',', "rising radii, such as 0,1,2,4", not_negative); }},
    {"--output", "FILE", "The video: .mp4, or .png or a folder for numbered pictures", for_record,
           [](Options& o, Text t) { o.video = path(t); }},
    {"--trace", "FILE.json", "Write every worker's kernels, transfers and waits, for Perfetto",
           for_computing | for_bench, [](Options& o, Text t) { o.trace = path(t); }},
    {"--probe", "TRIAL", "", for_doctor, [](Options& o, Text t) { o.probe = t; }},
    {"--json", "", "Print the result as one JSON value", for_reading | for_devices | for_bench | for_doctor,
           [](Options& o, Text) { o.json = true; }},
  };
}

std::vector<Option> picture_options() {
  return {
    {"--frame", "FILE.png", "Write the final picture", for_saving, [](Options& o, Text t) { o.frame = path(t); }},
    {"--density", "FILE", "Write the final projected density, as .npy or .csv", for_run,
           [](Options& o, Text t) { o.density = path(t); }},
    {"--frames", "N", "The number of frames, spread evenly from the start to the end. Default: those of the "
           "scene's camera path, else two snapshots a second, else 300", for_record, [](Options& o, Text t) { o.frames = whole(t, 1, 999'999); }},
    {"--fps", "X", "Frames a second. Default: 30", for_record,
           [](Options& o, Text t) { o.frames_per_second = between(t, 1, 240); }},
    {"--legend", "", "Add the time, a scale bar and any colour bar to the pictures", for_run | for_record,
           [](Options& o, Text) { o.legend = true; }},
    {"--colour-by", "NAME", "component, worker, density, speed, mass, projected-density, or field:NAME for one of the file's", for_stepping,
           set_colouring},
    {"--colour-map", "NAME", "viridis, plasma, inferno, magma or cividis", for_stepping,
           [](Options& o, Text t) { o.look.map = named<ColourMap>(t, colour_map_names); }},
    {"--colour-range", "LOW,HIGH", "The values at the ends of the colour map, in the input's units. Default: fitted", for_stepping, set_range},
    {"--smoothing", "X", "A factor on the width of each particle's glow, from 0 to 4", for_stepping,
           [](Options& o, Text t) { o.look.smoothing = between(t, 0, Look::largest_factor); }},
    {"--slab", "DEPTH", "Draw only a slab of this depth about the camera's target; 0 draws all. Default: all, or a "
           "fifth of a periodic box", for_stepping, [](Options& o, Text t) { o.look.slab = not_negative(t); }},
    {"--hide", "LIST", "Types to leave out of the picture, such as halo,gas", for_stepping, set_hidden},
    {"--view", "NAME", "face-on or edge-on", for_stepping,
           [](Options& o, Text t) { o.look.edge_on = choice<bool>(t, {{"face-on", false}, {"edge-on", true}}); }},
    {"--size", "WxH", "Size of the picture (default 1920x1080), or of the window", for_stepping, set_size},
  };
}

std::vector<Option> window_options() {
  return {
    {"--screenshot-dir", "DIR", "Where screenshots go. Default: the current folder", for_window,
           [](Options& o, Text t) { o.screenshot_folder = path(t); }},
    {"--status-file", "FILE", "Keep the window's state and the places of its controls in this JSON file",
           for_window, [](Options& o, Text t) { o.status_file = path(t); }},
    {"--paused", "", "Start paused", for_window, [](Options& o, Text) { o.paused = true; }},
    {"--rewind-memory", "GIB", "The memory for the states that a run can go back to. Default: an eighth of the computer's", for_window,
           [](Options& o, Text t) { o.rewind_bytes = static_cast<std::size_t>(std::ldexp(between(t, 0, 1e6), 30)); }},
  };
}

std::vector<Option> benchmark_options() {
  return {
    {"--output", "DIR", "The folder for results.json, results.md, summary.png and the other cards", for_bench,
           [](Options& o, Text t) { o.output = path(t); }},
    {"--quick", "", "Only the small cases, with fewer and shorter repeats", for_bench,
           [](Options& o, Text) { o.quick = true; }},
    {"--cases", "LIST", "Only these cases or kinds of case, such as direct,tree-1m", for_bench,
           [](Options& o, Text t) { o.cases = list(t, ',', "names, such as direct,tree-1m", path); }},
    {"--sustain", "SECONDS", "Add a case that runs for this long, to show throttling", for_bench,
           [](Options& o, Text t) { o.sustain_seconds = seconds(t); }},
    {"--watcher", "FILE", "", for_bench, [](Options& o, Text t) { o.watcher_file = path(t); }},
    {"--compare", "FILE", "Run nothing: give two cards, results files or folders, for the ratios of the second to the first",
           for_bench, [](Options& o, Text t) { o.compared.push_back(path(t)); }, 2},
  };
}
// clang-format on

}  // namespace

std::span<const OptionGroup> option_table() {
  static const std::vector<OptionGroup> table{
      {"Input", input_options()},       {"Devices", device_options()},     {"Physics", physics_options()},
      {"Duration", duration_options()}, {"Output", output_options()},      {"Pictures", picture_options()},
      {"Window", window_options()},     {"Benchmark", benchmark_options()}};
  return table;
}

std::span<const OptionRule> option_rules() {
  using enum OptionRule::Kind;
  static constexpr std::array rules{
      OptionRule{"--steps", excludes, "--until"}, OptionRule{"--checkpoint-seconds", needs, "--checkpoint"},
      OptionRule{"--resume", needs, "--checkpoint"}, OptionRule{"--series-steps", needs, "--series"},
      OptionRule{"--diagnostics-steps", needs, "--diagnostics"}, OptionRule{"--legend", needs, "--frame"},
      OptionRule{"--series-every", needs, "--series"}, OptionRule{"--series-at", needs, "--series"},
      OptionRule{"--series-every", excludes, "--series-steps"},
      OptionRule{"--series-at", excludes, "--series-steps"}, OptionRule{"--analyse", needs, "--diagnostics"},
      OptionRule{"--bins", excludes, "--edges"},
      // A comparison runs nothing.
      OptionRule{"--compare", excludes, "--quick"}, OptionRule{"--compare", excludes, "--cases"},
      OptionRule{"--compare", excludes, "--sustain"}, OptionRule{"--compare", excludes, "--devices"},
      OptionRule{"--compare", excludes, "--trace"}};
  return rules;
}

}  // namespace polyglow
