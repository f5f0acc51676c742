// Polyglow's engine, for your own program: #include <polyglow/polyglow.hpp>.
//
// Values are in any consistent units. Nothing here prints, exits, or touches the calling thread's OpenGL
// context. Any thread may call anything; calls on one Simulation take turns.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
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

/// What is not set comes from the input, as on the command line.
struct Settings {
  /// There is a worker for each index. The default is every GPU, or the CPU for a few bodies.
  std::vector<std::size_t> devices{};
  /// The relative share of the particles for each worker. By default the shares are balanced.
  std::vector<double> shares{};
  std::optional<double> gravitational_constant{};
  std::optional<double> softening{};  ///< It is Plummer-equivalent, and applies to all particles.
  std::optional<double> time_step{};  ///< With block steps or Hermite, it is the longest step.
  std::optional<Solver> solver{};
  std::optional<double> accuracy{};  ///< It is the tree's relative force error.
  std::optional<Precision> precision{};
  std::optional<Integrator> integrator{};
  std::optional<bool> block_steps{};
  /// Every other setting goes here, as a scene's tables in TOML: [solver], [[field]], [[obstacle]], [nozzle]
  /// and [force]. The members above override these.
  std::string physics{};
  std::optional<std::size_t> count{};  ///< These two are for a scene. Given particles ignore them.
  std::optional<std::uint64_t> seed{};
  /// For open(): run the force that the file carries, though the user has not trusted it. A force is code.
  bool trust = false;
  /// For open(): simulate a cosmological snapshot in physical values, with no box and no expansion.
  bool isolated = false;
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

  /// Both return false if `stop` ended them early, at a whole step.
  bool step(std::uint64_t count = 1, const std::stop_token& stop = {});
  /// The last step is shortened to end exactly at `time`.
  bool run_until(double time, const std::stop_token& stop = {});

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] double time() const;
  [[nodiscard]] std::uint64_t steps() const;
  /// Returns the settings in use, with the defaults filled in. `softening` is unset if the particles differ
  /// in it.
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
  /// The first call starts OpenGL, and up to 64 bodies leave trails from then on.
  Image render(const View& view = {});

  /// Starts anew at step 0, with any number of particles. It keeps the settings that were given, and those
  /// that were chosen if they suit the particles. It gives the bits of a new simulation with settings().
  void set_particles(std::span<const Particle> particles, double time = 0);
  /// Goes on with tables as for Settings::physics. Each key of [solver] replaces that key. The fields, the
  /// obstacles, the nozzle and the force each replace all of the old ones. What else was given stays,
  /// and what was automatic is chosen again.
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
