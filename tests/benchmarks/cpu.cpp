// Compares whole steps on the CPU's OpenCL device with a bare force loop written by hand for AVX-512 or
// AVX2. Usage: benchmark_cpu [PARTICLES [avx2]]
#include <fmt/format.h>

#include <thread>

#include "app/engine/failure.hpp"
#include "app/engine/simulation.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/systems.hpp"

#ifdef __x86_64__
#include <immintrin.h>

namespace polyglow {
namespace {

constexpr float softening = 0.01F;
constexpr std::size_t block = 32;

/// Sums the accelerations of 32 targets, held in two vectors, from one broadcast source at a time. The
/// inverse distance comes from rsqrt14 and one Newton step.
__attribute__((target("avx512f"))) void sum_block_avx512(std::span<const glm::vec4> sources,
                                                         std::size_t first, std::span<Force> forces) {
  struct Lanes {
    __m512 x, y, z, ax, ay, az;
  };
  std::array<Lanes, 2> targets{};
  for (std::size_t i = 0; i < block; ++i) {
    targets[i / 16].x[i % 16] = sources[first + i].x;
    targets[i / 16].y[i % 16] = sources[first + i].y;
    targets[i / 16].z[i % 16] = sources[first + i].z;
  }
  const __m512 floor = _mm512_set1_ps(softening * softening);
  const __m512 three_halves = _mm512_set1_ps(1.5F);
  for (const glm::vec4& source : sources) {
#pragma GCC unroll 2
    for (Lanes& t : targets) {
      const __m512 dx = source.x - t.x;
      const __m512 dy = source.y - t.y;
      const __m512 dz = source.z - t.z;
      const __m512 squared = _mm512_fmadd_ps(dz, dz, _mm512_fmadd_ps(dy, dy, _mm512_fmadd_ps(dx, dx, floor)));
      const __m512 rough = _mm512_maskz_rsqrt14_ps(0xffff, squared);
      const __m512 inverse = rough * _mm512_fnmadd_ps(0.5F * squared * rough, rough, three_halves);
      const __m512 weight = (source.w * inverse) * (inverse * inverse);
      t.ax = _mm512_fmadd_ps(weight, dx, t.ax);
      t.ay = _mm512_fmadd_ps(weight, dy, t.ay);
      t.az = _mm512_fmadd_ps(weight, dz, t.az);
    }
  }
  for (std::size_t i = 0; i < block; ++i) {
    const Lanes& t = targets[i / 16];
    forces[first + i].acceleration = {t.ax[i % 16], t.ay[i % 16], t.az[i % 16]};
  }
}

/// The same for AVX2, whose sixteen registers hold two vectors of eight targets at a time.
__attribute__((target("avx2,fma"))) void sum_block_avx2(std::span<const glm::vec4> sources, std::size_t first,
                                                        std::span<Force> forces) {
  struct Lanes {
    __m256 x, y, z, ax, ay, az;
  };
  const __m256 floor = _mm256_set1_ps(softening * softening);
  const __m256 three_halves = _mm256_set1_ps(1.5F);
  for (std::size_t start = first; start < first + block; start += 16) {
    std::array<Lanes, 2> targets{};
    for (std::size_t i = 0; i < 16; ++i) {
      targets[i / 8].x[i % 8] = sources[start + i].x;
      targets[i / 8].y[i % 8] = sources[start + i].y;
      targets[i / 8].z[i % 8] = sources[start + i].z;
    }
    for (const glm::vec4& source : sources) {
#pragma GCC unroll 2
      for (Lanes& t : targets) {
        const __m256 dx = source.x - t.x;
        const __m256 dy = source.y - t.y;
        const __m256 dz = source.z - t.z;
        const __m256 squared =
            _mm256_fmadd_ps(dz, dz, _mm256_fmadd_ps(dy, dy, _mm256_fmadd_ps(dx, dx, floor)));
        const __m256 rough = _mm256_rsqrt_ps(squared);
        const __m256 inverse = rough * _mm256_fnmadd_ps(0.5F * squared * rough, rough, three_halves);
        const __m256 weight = (source.w * inverse) * (inverse * inverse);
        t.ax = _mm256_fmadd_ps(weight, dx, t.ax);
        t.ay = _mm256_fmadd_ps(weight, dy, t.ay);
        t.az = _mm256_fmadd_ps(weight, dz, t.az);
      }
    }
    for (std::size_t i = 0; i < 16; ++i) {
      const Lanes& t = targets[i / 8];
      forces[start + i].acceleration = {t.ax[i % 8], t.ay[i % 8], t.az[i % 8]};
    }
  }
}

void sum_all(std::span<const glm::vec4> sources, std::span<Force> forces, bool avx512) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(std::thread::hardware_concurrency());
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t first = 0; (first = next.fetch_add(block)) < sources.size();)
        (avx512 ? sum_block_avx512 : sum_block_avx2)(sources, first, forces);
    });
  }
}

void compare(std::size_t count, bool avx512) {
  if (!__builtin_cpu_supports("avx2")) throw std::runtime_error("this CPU has no AVX2");
  const std::vector<DeviceInfo> devices = list_devices();
  const auto cpu =
      std::find_if(devices.begin(), devices.end(), [](auto& d) { return d.type == DeviceType::cpu; });
  if (cpu == devices.end()) throw std::runtime_error("no OpenCL device is a CPU");

  const Particles particles = unequal_cluster(count / block * block);
  const Parameters parameters{.softening = softening, .time_step = 0.001};
  std::vector<glm::vec4> sources;
  for (const Particle& particle : particles) sources.emplace_back(particle.position, particle.mass);
  std::vector<Force> forces(sources.size());
  Simulation simulation({particles}, parameters, devices, {{cpu->index}});
  const double own_error = force_errors(particles, parameters, simulation.forces(), 0.99).acceleration;
  simulation.advance(1);

  std::vector<double> own;
  std::vector<double> by_hand;
  const double giga = std::pow(static_cast<double>(sources.size()), 2) / 1e9;
  for (int round = 0; round < 15; ++round) {
    const Stopwatch step;
    simulation.advance(1);
    own.push_back(giga / step.seconds());
    const Stopwatch loop;
    sum_all(sources, forces, avx512);
    by_hand.push_back(giga / loop.seconds());
  }
  fmt::print("{}, {} particles, by hand with {}, median of 15\n", cpu->name, sources.size(),
             avx512 ? "AVX-512" : "AVX2");
  fmt::print("Polyglow {:.1f} G interactions/s (error {:.1e}), by hand {:.1f} (error {:.1e}), ratio {:.2f}\n",
             quantile(own, 0.5), own_error, quantile(by_hand, 0.5),
             force_errors(particles, parameters, forces, 0.99).acceleration,
             quantile(own, 0.5) / quantile(by_hand, 0.5));
}

}  // namespace
}  // namespace polyglow

int main(int argc, char** argv) try {
  polyglow::compare(argc > 1 ? std::stoul(argv[1]) : 65536, argc < 3 && __builtin_cpu_supports("avx512f"));
  return 0;
} catch (const std::exception&) {
  fmt::print(stderr, "{}\n", polyglow::current_failure());
  return 1;
}
#else
int main() {
  fmt::print(stderr, "this CPU has no AVX2\n");
  return 1;
}
#endif
