// Polyglow's engine, for your own program: #include <polyglow/polyglow.hpp>.
//
// Values are in any consistent units. Nothing here prints, exits, or touches the calling thread's OpenGL
// context. Any thread may call anything; calls on one Simulation take turns.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#ifndef _WIN32
#define POLYGLOW_API __attribute__((visibility("default")))
#elif defined(POLYGLOW_BUILDS_LIBRARY)
#define POLYGLOW_API __declspec(dllexport)
#else
#define POLYGLOW_API __declspec(dllimport)
#endif

namespace polyglow::v1 {

/// The base of every exception that the library throws, except for std::bad_alloc. Its message names the
/// cause and the remedy. A failure that fits none of the classes below, such as a full disk, is a plain
/// Error.
class POLYGLOW_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, a particle or a setting is at fault. A simulation is left as it was.
class POLYGLOW_API InputError : public Error {
 public:
  using Error::Error;
};

/// There is no driver, a device lacks something, or a driver has failed and no worker is left.
class POLYGLOW_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// The numbers overflowed. The simulation is left at an earlier step, whose state is valid.
class POLYGLOW_API NotFiniteError : public Error {
 public:
  using Error::Error;
};

/// Automatic steps could not keep the error within 1%. The simulation is left at an earlier step.
class POLYGLOW_API AccuracyError : public Error {
 public:
  using Error::Error;
};

using Vector = std::array<double, 3>;

struct Device {
  std::size_t index = 0;
  std::string name{};
  std::string platform{};
  bool is_gpu = false;
  std::uint64_t memory_bytes = 0;
  bool has_double_precision = false;
};

struct Particle {
  double mass = 0;  ///< A tracer has a mass of 0.
  Vector position{};
  Vector velocity{};
  std::int64_t id = 0;     ///< The simulation only carries it along.
  std::uint8_t type = 4;   ///< As in Gadget: 0 gas, 1 halo, 2 disk, 3 bulge, 4 star.
  std::uint8_t group = 0;  ///< It is at most 31. With the type, it chooses the colour.
  double softening = 0;    ///< With 0, the particle has the common softening.

  bool operator==(const Particle&) const = default;
};

/// Both values are per unit mass. They include any external fields, and exclude the particle's own gravity.
struct Force {
  Vector acceleration{};
  double potential = 0;

  bool operator==(const Force&) const = default;
};

struct Totals {
  double kinetic = 0;
  double potential = 0;
  Vector momentum{};

  [[nodiscard]] double energy() const { return kinetic + potential; }
  bool operator==(const Totals&) const = default;
};

enum class Solver : std::uint8_t { direct, tree };
enum class Precision : std::uint8_t { fp32, fp64 };
enum class Integrator : std::uint8_t { leapfrog, hermite };
enum class SofteningKernel : std::uint8_t { plummer, spline };

/// A potential at the nodes of a cylindrical grid. Value (i * 2 * radii + j) * azimuths + k is that at
///   R = scale sinh((i + 1/2) spacing),  z = scale sinh((j - radii + 1/2) spacing),  phi = 2 pi k / azimuths.
/// The outermost six nodes in R and in z only shape the spline, and are beyond its extent.
struct PotentialSamples {
  double scale = 1;
  double spacing = 0.1;
  std::size_t radii = 0;
  std::size_t azimuths = 1;  ///< It is 1, or a power of two from 4 on.
  std::vector<double> values{};
};

/// An external potential. Each model uses the members that docs/physics.md lists for it.
struct Field {
  enum class Model : std::uint8_t {
    uniform,
    point_mass,
    hernquist,
    nfw,
    miyamoto_nagai,
    sampled,
    logarithmic,
    triaxial_nfw,
    bar,
    milky_way
  };

  Model model = Model::uniform;
  double mass = 0;
  double radius = 0;
  double height = 0;
  Vector position{};
  Vector acceleration{};
  std::optional<PotentialSamples> samples{};
  double speed = 0;
  Vector axes{1, 1, 1};
  double width = 0;
  double angle = 0;
  double pattern_speed = 0;
};

/// A surface that particles bounce from. They stay outside a sphere, and on the side of a plane's normal.
struct Obstacle {
  enum class Shape : std::uint8_t { sphere, plane };

  Shape shape = Shape::sphere;
  Vector position{};
  double radius = 1;
  Vector normal{0, 0, 1};
  double restitution = 1;
};

/// Emits every particle again once in each period.
struct Nozzle {
  Vector position{};
  Vector velocity{};
  double spread = 0;
  double period = 1;
};

/// OpenCL C that defines acceleration(), and the values of its parameters.
struct UserForce {
  std::string code;
  std::map<std::string, double> parameters{};
};

/// What a system's numbers stand for, in cm, g and cm/s.
struct Units {
  double length = 1;
  double mass = 1;
  double velocity = 1;
};

/// Makes a periodic box comoving. What is not set comes from the input, and the universe is otherwise flat.
struct Cosmology {
  std::optional<double> omega_matter{};
  std::optional<double> omega_lambda{};
  std::optional<double> h{};
  std::optional<double> redshift{};
};

/// What is not set comes from the input, as on the command line.
struct Settings {
  /// There is a worker for each index. The default is every GPU, or the CPU for a few bodies.
  std::vector<std::size_t> devices{};
  /// The relative share of the particles for each worker. By default the shares are balanced.
  std::vector<double> shares{};
  std::optional<double> gravitational_constant{};
  std::optional<double> softening{};  ///< It is Plummer-equivalent, and is that of all particles unless
                                      ///< `own_softenings` or `type_softenings` are set.
  std::optional<double> time_step{};  ///< With block steps or Hermite, it is the longest step.
  std::optional<Solver> solver{};
  std::optional<double> accuracy{};  ///< It is the tree's relative force error.
  std::optional<Precision> precision{};
  std::optional<Integrator> integrator{};
  std::optional<bool> block_steps{};
  /// A scene's tables in TOML, for settings that you have as text: [solver], [[field]], [[obstacle]],
  /// [nozzle] and [force]. The members above override these tables, and the tables override the members
  /// below.
  std::string physics{};
  std::optional<std::size_t> count{};  ///< These two are for a scene. Given particles ignore them.
  std::optional<std::uint64_t> seed{};
  /// For open(): run the force that the file carries, though the user has not trusted it. A force is code.
  bool trust = false;
  /// For open(): simulate a cosmological snapshot in physical values, with no box and no expansion.
  bool isolated = false;
  std::optional<double> step_tolerance{};
  std::optional<SofteningKernel> softening_kernel{};
  std::optional<bool> own_softenings{};  ///< Whether Particle::softening, or a file's own, is used.
  std::array<std::optional<double>, 6> type_softenings{};  ///< They are by Particle::type.
  std::optional<bool> self_gravity{};
  std::vector<Field> fields{};
  std::vector<Obstacle> obstacles{};
  std::optional<Nozzle> nozzle{};
  std::optional<UserForce> force{};
  /// For given particles: their units, which set G and go into saved files.
  std::optional<Units> units{};
  /// The side of a periodic box. This and the cosmology count only when a simulation is made.
  std::optional<double> box{};
  Cosmology cosmology{};
};

struct SaveOptions {
  std::string format{};  ///< By default the extension decides.
  bool potentials = false;
  bool accelerations = false;
};

struct Video {
  std::optional<double> until{};  ///< Without it, each frame is one step.
  std::optional<std::size_t> frames{};
  double frames_per_second = 30;
  bool overwrite = false;  ///< Numbered pictures that exist are replaced.
};

/// One spherical shell of a profile. Its vectors have a radial, a polar and an azimuthal part.
struct Shell {
  double inner = 0;
  double outer = 0;
  std::size_t count = 0;
  double density = 0;
  double enclosed_mass = 0;
  Vector mean_velocity{};
  Vector dispersion{};
};

/// The particles of one type in one group. docs/analysis.md defines each quantity.
struct Component {
  std::string name{};
  std::size_t count = 0;
  double mass = 0;
  Vector centre{};
  Vector velocity{};
  Vector axis{};
  double bound_mass = 0;
  double kinetic = 0;
  double potential = 0;
  std::vector<double> radii{};  ///< They hold 10, 25, 50, 75 and 90% of the mass.
  std::vector<Shell> profile{};
  bool off_centre = false;  ///< Most of it lies far from its centre, so it may be several objects.
};

/// The orbit of one particle about another. Angles are in degrees.
struct Orbit {
  std::size_t body = 0;
  std::size_t primary = 0;
  double semi_major_axis = 0;
  double eccentricity = 0;
  double inclination = 0;
  double node = 0;
  double periapsis = 0;
  double longitude = 0;
  double period = 0;
};

struct Analysis {
  std::vector<Component> components{};
  std::vector<Orbit> orbits{};
};

/// The shells of each profile: their number, or else the radii between them. By default both are chosen.
struct Bins {
  std::optional<std::size_t> count{};
  std::vector<double> edges{};
};

enum class Colouring : std::uint8_t { component, worker, density, speed, mass, projected_density };

/// What is not set comes from the scene, or is chosen to frame the particles.
struct View {
  int width = 1280;
  int height = 720;
  std::optional<Vector> target{};
  std::optional<Vector> from{};  ///< The direction from the target to the camera.
  std::optional<Vector> up{};    ///< It needs `from`.
  std::optional<double> distance{};
  std::optional<Colouring> colouring{};
  double exposure = 0;  ///< These stops are added to the automatic exposure.
};

/// The pixels are in sRGB, with three bytes each, and the top row comes first.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels{};

  bool operator==(const Image&) const = default;
};

/// One system, which stays on its devices between calls. Particles keep the order in which they were given.
class POLYGLOW_API Simulation {
 public:
  explicit Simulation(std::span<const Particle> particles, const Settings& settings = {});
  /// Positions and velocities have x, y and z for each particle in turn. With no velocities, all are at rest.
  Simulation(std::span<const double> masses, std::span<const double> positions,
             std::span<const double> velocities, const Settings& settings = {});
  /// Opens a snapshot, a checkpoint, a scene's file, or the name of a built-in scene.
  static Simulation open(const std::filesystem::path& input, const Settings& settings = {});

  /// One that has been moved from throws Error until another is assigned to it.
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// These return false if `stop` ended them early, at a whole step.
  bool step(std::uint64_t count = 1, const std::stop_token& stop = {});
  /// The last step is shortened to end exactly at `time`. If that is earlier than time(), it runs backwards.
  bool run_until(double time, const std::stop_token& stop = {});
  /// Runs on, and writes an MP4 through ffmpeg, or numbered pictures if the name ends in .png.
  bool record(const std::filesystem::path& path, const Video& video = {}, const View& view = {},
              const std::stop_token& stop = {});

  /// Converts a time with a unit, such as "2 Gyr", to the simulation's own unit.
  [[nodiscard]] double time_of(std::string_view text) const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] double time() const;
  [[nodiscard]] std::uint64_t steps() const;
  /// Returns the settings in use, with the defaults filled in. `softening` is unset if each component or each
  /// particle has its own, and `physics` is empty.
  [[nodiscard]] Settings settings() const;
  /// Returns a line for each value that was chosen, which says what it is and why.
  [[nodiscard]] std::vector<std::string> choices() const;
  /// Returns what was assumed about the input, which workers have failed and been replaced, and any errors
  /// beyond 1% under steps that were given.
  [[nodiscard]] std::vector<std::string> notes() const;

  // None of these changes a later step.
  [[nodiscard]] std::vector<Particle> particles() const;
  [[nodiscard]] std::vector<Force> forces() const;
  [[nodiscard]] Totals totals() const;
  /// Returns the gravity of the particles at any points, without the external forces.
  [[nodiscard]] std::vector<Force> forces_at(std::span<const Vector> targets) const;
  [[nodiscard]] Analysis analyse(const Bins& bins = {}) const;
  /// Writes a snapshot in any format. Returns a sentence for each way in which the file differs from the
  /// system.
  std::vector<std::string> save(const std::filesystem::path& path, const SaveOptions& options = {}) const;
  /// Writes a file from which open() goes on bit for bit. Unless it may `overwrite`, it replaces only a
  /// checkpoint that this simulation started from or has written.
  void checkpoint(const std::filesystem::path& path, bool overwrite = false) const;
  /// The first call starts OpenGL, and up to 64 bodies leave trails from then on.
  Image render(const View& view = {});

  /// Starts anew at step 0, with any number of particles. It keeps the settings that were given, and those
  /// that were chosen if they suit the particles. It gives the bits of a new simulation with settings().
  void set_particles(std::span<const Particle> particles, double time = 0);
  /// Adds to the velocity of each particle, and goes on. The energy that this gives does not count as an
  /// error.
  void kick(std::span<const Vector> changes);
  /// Goes on with the physics that these settings give. The fields, the obstacles, the nozzle and the force
  /// each replace all of the old ones. What else was given stays, and what was automatic is chosen again.
  void set_settings(const Settings& settings);
  /// Does the same with tables as for Settings::physics.
  void set_physics(const std::string& tables);
  /// Sets a parameter of the [force]. This is quick, because nothing is compiled.
  void set_parameter(const std::string& name, double value);
  /// Goes on with no fields, obstacles, nozzle or force.
  void clear_surroundings();

 private:
  class Inside;
  explicit Simulation(std::unique_ptr<Inside> inside);
  [[nodiscard]] Inside& inside() const;

  std::unique_ptr<Inside> inside_;
};

/// Finds the gravity of one set of masses after another. It keeps its contexts, kernels and memory between
/// calls.
class POLYGLOW_API Gravity {
 public:
  /// It uses the devices, the shares, G or the units, the softening and its kernel, the solver, the accuracy
  /// and the precision. The softening is 0 unless it is given.
  explicit Gravity(const Settings& settings = {});
  Gravity(const Gravity&) = delete;
  Gravity& operator=(const Gravity&) = delete;
  ~Gravity();

  /// Returns the gravity at each mass, without its own. Positions have x, y and z for each in turn.
  [[nodiscard]] std::vector<Force> forces(std::span<const double> masses,
                                          std::span<const double> positions) const;
  /// Returns their gravity at any points.
  [[nodiscard]] std::vector<Force> forces_at(std::span<const double> masses,
                                             std::span<const double> positions,
                                             std::span<const Vector> targets) const;

 private:
  class Inside;
  std::unique_ptr<Inside> inside_;
};

/// Lists the OpenCL devices, with GPUs first. The list is empty if there is no driver.
POLYGLOW_API std::vector<Device> list_devices();

POLYGLOW_API void write_png(const std::filesystem::path& path, const Image& image);

/// Returns a version such as "0.1.0".
POLYGLOW_API std::string version();

}  // namespace polyglow::v1

// The library's own sources define POLYGLOW_KNOWS_ENGINE, because the engine has other types of the same
// names.
#ifndef POLYGLOW_KNOWS_ENGINE
namespace polyglow {
using namespace v1;
}  // namespace polyglow
#endif
