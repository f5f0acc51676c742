#pragma once

#include <memory>
#include <optional>

#include "app/engine/frames/frame_channel.hpp"
#include "app/engine/workers/fault_policy.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/gravity/solver.hpp"
#include "compute/integrate/integrator.hpp"
#include "compute/splat/palette.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

/// Where workers send their layers. The channel and the GL context must outlive the workers.
struct Screen {
  FrameChannel& frames;
  NativeGl compositor;
};

/// What all the workers of a pool have in common, whichever system they hold.
struct WorkerEnvironment {
  std::shared_ptr<ProgramCache>
      programs;  ///< It is shared, since a hung worker may wake and use it at any time.
  FrameChannel& frames;
  std::optional<NativeGl> compositor;  ///< Without one, the workers make no GL context.
  Cluster& cluster;
  FaultPolicy fault_policy;
};

/// How a system moves.
struct Physics {
  /// The workers take the length and the tolerance of each step from its StepClock, and not from here.
  Parameters parameters;
  Gravity gravity;
  std::size_t count = 0;  ///< The particles of the whole system.

  [[nodiscard]] const Solver& solver() const { return solver_for(parameters.solver); }
  [[nodiscard]] const Integrator& integrator() const { return integrator_for(parameters.integrator); }
};

/// What workers must know of a system before they load its particles.
struct WorkerConfiguration {
  Units units;
  std::shared_ptr<const Palette> palette;
  std::optional<Physics> physics{};  ///< Without it, the workers only draw.

  [[nodiscard]] Precision precision() const {
    return physics ? physics->parameters.precision : Precision::fp32;
  }
};

/// The particles that one worker holds. Its compute part changes them, and its drawing part reads them.
struct WorkerParticles {
  std::optional<Shard> shard;  ///< It is empty until the first load.
  std::uint64_t step = 0;      ///< The step of the system that the shard holds.
};

}  // namespace polyglow
