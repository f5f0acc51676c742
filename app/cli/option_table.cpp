#include "app/cli/option_table.hpp"

#include "app/cli/option_values.hpp"
#include "app/cli/physics_options.hpp"

namespace polyglow {
namespace {

using namespace option_values;

double seconds(Text text) {
  constexpr const char* wanted = "a number of seconds from 0.1 to 1000000";
  if (real(text, wanted) < 0.1 || real(text) > 1e6) throw InputError(wanted);
  return real(text);
}

void set_range(Options& options, Text text) {
  constexpr const char* wanted = "two numbers, such as 0.01,10";
  const auto ends = list(text, ',', wanted, not_negative);
  if (ends.size() != 2) throw InputError(wanted);
  options.look.range = {ends[0], ends[1]};
}

void set_hidden(Options& options, Text text) {
  options.look.hidden =
      list(text, ',', "some of gas, halo, disk, bulge, star and boundary, with commas between",
           [](Text part) { return named<ParticleType>(part, type_names); });
}

std::string path(Text text) {
  if (text.empty()) throw InputError("a path");
  return std::string(text);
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

void set_accuracy(Options& options, Text text) {
  options.preferences.accuracy = real(text);
  if (real(text) < least_accuracy || real(text) > largest_accuracy) {
    throw InputError("from 1e-5 to 0.1. For a smaller error, use --solver direct");
  }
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
constexpr unsigned saving = for_window | for_run;
constexpr unsigned moving = saving | for_record;
constexpr unsigned computing = moving | for_forces;
constexpr unsigned reading = computing | for_info | for_convert;

// clang-format off
constexpr std::array table{
    Option{"--devices", "LIST", "One worker for each index, such as 0,2; an index may repeat; or 'all'. "
           "Default: every GPU, else the best CPU device; a CPU for a few bodies", computing | for_bench, set_devices},
    Option{"--shares", "LIST", "Fixed relative shares, such as 3,1. Default: balanced by measured time", computing,
           [](Options& o, Text t) {
             o.plan.shares = list(t, ',', "numbers that are not negative, such as 3,1", not_negative);
           }},
    Option{"--interop", "PATH", "How images get from OpenCL to OpenGL: auto, shared, mapped or staged", moving,
           [](Options& o, Text t) {
             o.plan.interop = choice<std::optional<BufferPath>>(t, {{"auto", {}}, {"shared", BufferPath::shared},
                 {"mapped", BufferPath::mapped}, {"staged", BufferPath::staged}});
           }},
    Option{"--gl", "API", "auto, glx, egl or wgl. Default: GLX if there is an X display", moving | for_bench,
           [](Options& o, Text t) {
             o.gl = choice<std::optional<GlApi>>(t, {{"auto", {}}, {"glx", GlApi::glx}, {"egl", GlApi::egl}, {"wgl", GlApi::wgl}});
           }},
    Option{"--kernels", "FORM", "auto, gpu or cpu. Default: the form for each device's type", computing,
           [](Options& o, Text t) {
             o.plan.kernels = choice<std::optional<KernelForm>>(t, {{"auto", {}}, {"gpu", KernelForm::gpu},
                 {"cpu", KernelForm::cpu}});
           }},
    Option{"--count", "N", "Particles in a scene", reading,
           [](Options& o, Text t) { o.count = whole(t, 1, max_particles); }},
    Option{"--seed", "S", "Random seed of a scene. Default: 1", reading,
           [](Options& o, Text t) { o.seed = whole(t, 0, UINT64_MAX); }},
    Option{"--columns", "LIST", "The columns of a table or of plain arrays, such as x,y,z,vx,vy,vz,_,mass; _ skips one",
           reading, [](Options& o, Text t) { o.reading.columns = t; }},
    Option{"--partial", nullptr, "Open the given parts of a snapshot without the others", reading,
           [](Options& o, Text) { o.reading.partial = true; }},
    Option{"--isolated", nullptr, "Take a cosmological or periodic snapshot in physical values, with no box and no "
           "expansion", reading, [](Options& o, Text) { o.isolated = true; }},
    Option{"--solver", "NAME", "auto, direct or tree. Default: the faster for the system's size", computing,
           [](Options& o, Text t) {
             o.preferences.solver = choice<std::optional<SolverKind>>(t, {{"auto", {}},
                 {"direct", SolverKind::direct}, {"tree", SolverKind::tree}});
           }},
    Option{"--accuracy", "X", "The tree's relative force error at the 99th percentile. Default: 1e-3", computing,
           set_accuracy},
    Option{"--integrator", "NAME", "leapfrog (kick-drift-kick), or hermite (fourth order, with adaptive block steps). "
           "Default: chosen for the system",
           moving, [](Options& o, Text t) { o.preferences.integrator = named<IntegratorKind>(t, integrator_names); }},
    Option{"--block-steps", nullptr, "For leapfrog: each particle halves --dt as often as it needs", moving,
           [](Options& o, Text) { o.preferences.block_steps = true; }},
    Option{"--shared-steps", nullptr, "Leapfrog, with the same step for every particle", moving,
           [](Options& o, Text) { o.preferences.block_steps = false; }},
    Option{"--step-tolerance", "X", "Smaller gives shorter block steps. Default: chosen, and printed", moving,
           [](Options& o, Text t) {
             o.preferences.step_tolerance = between(t, least_step_tolerance, largest_step_tolerance);
           }},
    Option{"--precision", "NAME", "single or double: of the simulation, and of Gadget 1 and 2. Default: single, "
           "or double for a few bodies",
           computing | for_convert,
           [](Options& o, Text t) {
             o.preferences.precision = choice<Precision>(t, {{"single", Precision::fp32}, {"double", Precision::fp64}});
             o.writing.doubles = o.preferences.precision == Precision::fp64;
           }},
    Option{"--G", "X", "The gravitational constant in the input's units. Default: from the input, else 1",
           computing | for_convert, [](Options& o, Text t) { o.gravitational_constant = positive(t); }},
    Option{"--softening", "X", "Plummer-equivalent length, which may be 0; or by type, such as 0.1,halo=0.5. "
           "Default: the input's, or chosen for each component", computing, set_softening},
    Option{"--softening-kernel", "NAME", "plummer or spline. Default: that of the input's own softenings, else plummer",
           computing, [](Options& o, Text t) { o.preferences.kernel = named<SofteningKernel>(t, kernel_names); }},
    Option{"--self-gravity", "on|off", "Whether the particles pull each other. Default: on", computing,
           [](Options& o, Text t) { o.preferences.self_gravity = choice<bool>(t, {{"on", true}, {"off", false}}); }},
    Option{"--field", "SPEC", "uniform, point-mass, hernquist, nfw or miyamoto-nagai, such as "
           "nfw,mass=50,radius=8,position=0:0:1. It may be repeated", computing, add_field, 1, true},
    Option{"--obstacle", "SPEC", "A sphere or a plane to bounce from, such as sphere,radius=2,restitution=0.5. It may "
           "be repeated", moving, add_obstacle, 1, true},
    Option{"--force", "FILE.cl", "Add the acceleration that this OpenCL C gives", computing,
           [](Options& o, Text t) { o.force = path(t); }},
    Option{"--set", "LIST", "Parameters of that force, or of the input's, such as drag=0.5,rho=28", computing,
           set_parameters, 1, true},
    Option{"--trust", nullptr, "Run the code that the input carries, and remember that code as trusted", computing,
           [](Options& o, Text) { o.trust = true; }},
    Option{"--watch", nullptr, "Reload the force when its file is saved, as the window does", for_run,
           [](Options& o, Text) { o.watch = true; }},
    Option{"--dt", "X", "A shared time step; with --block-steps or Hermite, the longest. Default: chosen", moving,
           [](Options& o, Text t) { o.preferences.time_step = positive(t); }},
    Option{"--steps", "N", "Steps to take; 0 moves nothing. 'run' takes 100 by default, and 'record' one a "
           "frame; the window pauses there",
           moving, [](Options& o, Text t) { o.steps = whole(t, 0, most_steps); }},
    Option{"--until", "T", "Instead of --steps: end at this time on the simulation's clock", moving,
           [](Options& o, Text t) { o.until = real(t); }},
    Option{"--output", "FILE", "Write the result, in the format of its extension", saving | for_forces,
           [](Options& o, Text t) { o.output = path(t); }},
    Option{"--format", "NAME", "Of snapshots: csv, tsv, npy, hdf5, gadget1, gadget2, tipsy or tipsy-native",
           saving | for_convert, [](Options& o, Text t) { o.writing.format = t; }},
    Option{"--as-stored", nullptr, "Convert no value to the units that the output's format implies, even if other "
           "programs then misread it", saving | for_convert, [](Options& o, Text) { o.writing.as_stored = true; }},
    Option{"--files", "N", "Split a Gadget or HDF5 snapshot into this many files", for_convert,
           [](Options& o, Text t) { o.writing.files = whole(t, 1, 512); }},
    Option{"--byte-order", "NAME", "big or little. Default: big for Tipsy, little for Gadget", for_convert,
           [](Options& o, Text t) { o.writing.big_endian = choice<bool>(t, {{"big", true}, {"little", false}}); }},
    Option{"--compress", nullptr, "Compress HDF5, losing nothing", for_run | for_convert,
           [](Options& o, Text) { o.writing.compress = true; }},
    Option{"--with", "LIST", "Add potential, acceleration or both to snapshots", saving, set_forces},
    Option{"--checkpoint", "FILE", "Keep a checkpoint here; give it as INPUT to resume", saving,
           [](Options& o, Text t) { o.checkpoint = path(t); }},
    Option{"--checkpoint-seconds", "X", "Between checkpoints, by the wall clock. Default: 60", saving,
           [](Options& o, Text t) { o.checkpoint_seconds = not_negative(t); }},
    Option{"--resume", nullptr, "Go on from the --checkpoint file if it exists, and else start from INPUT. The "
           "end is the same either way", saving, [](Options& o, Text) { o.resume = true; }},
    Option{"--overwrite", nullptr, "Replace a series, diagnostics, frames or a checkpoint of another run, or of a "
           "later point of this one", moving, [](Options& o, Text) { o.overwrite = true; }},
    Option{"--series", "FILE", "Write snapshots numbered by step: snap.hdf5 gives snap_000100.hdf5", for_run,
           [](Options& o, Text t) { o.series = path(t); }},
    Option{"--series-steps", "N", "Steps between those snapshots. Default: 100", for_run,
           [](Options& o, Text t) { o.series_steps = whole(t, 1, most_steps); }},
    Option{"--diagnostics", "FILE.csv", "Log energies, momentum, angular momentum and Lagrangian radii", for_run,
           [](Options& o, Text t) { o.diagnostics = path(t); }},
    Option{"--diagnostics-steps", "N", "Steps between its rows. Default: 10", for_run,
           [](Options& o, Text t) { o.diagnostics_steps = whole(t, 1, most_steps); }},
    Option{"--frame", "FILE.png", "Write the final picture", saving, [](Options& o, Text t) { o.frame = path(t); }},
    Option{"--density", "FILE", "Write the final projected density, as .npy or .csv", for_run,
           [](Options& o, Text t) { o.density = path(t); }},
    Option{"--output", "FILE", "The video: .mp4, or .png or a folder for numbered pictures", for_record,
           [](Options& o, Text t) { o.video = path(t); }},
    Option{"--frames", "N", "Spread evenly from the start to the end. Default: those of the scene's camera path, "
           "else two snapshots a second, else 300", for_record, [](Options& o, Text t) { o.frames = whole(t, 1, 999'999); }},
    Option{"--fps", "X", "Frames a second. Default: 30", for_record,
           [](Options& o, Text t) { o.frames_per_second = between(t, 1, 240); }},
    Option{"--legend", nullptr, "Add the time, a scale bar and any colour bar to the pictures", for_run | for_record,
           [](Options& o, Text) { o.legend = true; }},
    Option{"--colour-by", "NAME", "component, worker, density, speed, mass or projected-density", moving,
           [](Options& o, Text t) { o.look.colouring = named<Colouring>(t, colouring_names); }},
    Option{"--colour-map", "NAME", "viridis, plasma, inferno, magma or cividis", moving,
           [](Options& o, Text t) { o.look.map = named<ColourMap>(t, colour_map_names); }},
    Option{"--colour-range", "LOW,HIGH", "At its ends, in the input's units. Default: fitted", moving, set_range},
    Option{"--smoothing", "X", "A factor on the width of each particle's glow, from 0 to 4", moving,
           [](Options& o, Text t) { o.look.smoothing = between(t, 0, Look::largest_factor); }},
    Option{"--hide", "LIST", "Types to leave out of the picture, such as halo,gas", moving, set_hidden},
    Option{"--view", "NAME", "face-on or edge-on", moving,
           [](Options& o, Text t) { o.look.edge_on = choice<bool>(t, {{"face-on", false}, {"edge-on", true}}); }},
    Option{"--size", "WxH", "Size of the picture (default 1920x1080), or of the window", moving, set_size},
    Option{"--screenshot-dir", "DIR", "Where screenshots go. Default: the current folder", for_window,
           [](Options& o, Text t) { o.screenshot_folder = path(t); }},
    Option{"--status-file", "FILE", "Keep the window's state and the places of its controls in this JSON file",
           for_window, [](Options& o, Text t) { o.status_file = path(t); }},
    Option{"--paused", nullptr, "Start paused", for_window, [](Options& o, Text) { o.paused = true; }},
    Option{"--trace", "FILE.json", "Write every worker's kernels, transfers and waits, for Perfetto",
           computing | for_bench, [](Options& o, Text t) { o.trace = path(t); }},
    Option{"--hang-seconds", "X", "A driver that is silent for this long has hung. Default: 30",
           computing | for_bench | for_doctor, [](Options& o, Text t) { o.hang_seconds = seconds(t); }},
    Option{"--unlisted-sharing", "LIST", "Devices to try GL sharing on, though their drivers do not list it. "
           "Ask the doctor first", moving | for_bench, [](Options& o, Text t) {
             o.unlisted_sharing = list(t, ',', "indices from 'polyglow devices' such as 0,1", device_index);
           }},
    Option{"--output", "DIR", "The folder for results.json, results.md and the pictures", for_bench,
           [](Options& o, Text t) { o.output = path(t); }},
    Option{"--quick", nullptr, "Only the small cases, with fewer and shorter repeats", for_bench,
           [](Options& o, Text) { o.quick = true; }},
    Option{"--cases", "LIST", "Only these cases or kinds of case, such as direct,tree-1m", for_bench,
           [](Options& o, Text t) { o.cases = list(t, ',', "names, such as direct,tree-1m", path); }},
    Option{"--sustain", "SECONDS", "Add a case that runs for this long, to show throttling", for_bench,
           [](Options& o, Text t) { o.sustain_seconds = seconds(t); }},
    Option{"--compare", "FILE.json", "Run nothing: give two files or folders, for the ratios of the second to the first",
           for_bench, [](Options& o, Text t) { o.compared.push_back(path(t)); }, 2},
    Option{"--probe", "TRIAL", nullptr, for_doctor, [](Options& o, Text t) { o.probe = t; }},
    Option{"--json", nullptr, "Print the result as one JSON value", reading | for_devices | for_bench | for_doctor,
           [](Options& o, Text) { o.json = true; }},
};
// clang-format on

}  // namespace

std::span<const Option> option_table() {
  return table;
}

}  // namespace polyglow
