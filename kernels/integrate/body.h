// One particle as the integrators see it, and the step that it is taking. Every scheme builds on this file.
//
// With BLOCKS, a particle at level k takes 2^k steps of its own in one step of the system, which is counted
// in WHOLE_STEP ticks. A particle keeps the state of the start of its own step until that step ends. Its
// force and jerk are those of self-gravity alone: external forces are evaluated again wherever they are
// needed.
//
// A value that is not finite never enters the state, where it could corrupt the tree. It is recorded in the
// `faults` buffer instead, which holds the first step that had one, and then for each quantity the least
// input index at that step. With WIDE_INDICES, the buffer has a copy for each 2^31 indices.
#include "constants.h"
#include "particle_hash.h"
#include "real.h"
// Each of these depends on those above it.
#include "extended.h"
#include "external.h"

// One row of the state, in registers.
typedef struct {
  real4 position;
  real4 velocity;
  real4 force;
  real4 jerk;
  uint2 label;
  // What rounding took from the position. Without EXTENDED, only a few bodies under Hermite keep it, and only
  // within one step of the system.
  real3 residue;
  real3 velocity_residue;
  uint index_high;
} Body;

#ifdef WIDE_INDICES
#define INDEX_HIGH(word) (word)
#else
#define INDEX_HIGH(word) 0U
#endif

static inline PhasePoint phase_of(Body body) {
  const PhasePoint phase = {body.position.xyz, body.velocity.xyz, body.residue, body.velocity_residue};
  return phase;
}

static inline Body with_phase(Body body, PhasePoint phase) {
  body.position.xyz = phase.position;
  body.velocity.xyz = phase.velocity;
  body.residue = phase.residue;
  body.velocity_residue = phase.velocity_residue;
  return body;
}

static inline PhasePoint kicked(PhasePoint phase, real3 acceleration, real time) {
  add_product(&phase.velocity, &phase.velocity_residue, acceleration, time);
  return phase;
}

// Moves a particle on at its own velocity.
static inline PhasePoint drifted(PhasePoint phase, real time) {
#ifdef EXTENDED
  phase.residue = MULADD(phase.velocity_residue, (real3)time, phase.residue);
#endif
  add_product(&phase.position, &phase.residue, phase.velocity, time);
  return phase;
}

// The parameters that all kernels of a step share. The first step of a launch is the `number`th since the
// `epoch`, with the low word first, and `faults` calls it `first_step`.
#define STEP_PARAMETERS                                                                                   \
  constant ExternalTable *external, global const float2 *grids, real time_step, real epoch, uint2 number, \
      real tolerance, uint first_step, global uint *restrict faults
#define STEP_AT(k)                                                                                      \
  (Step) {                                                                                              \
    external, grids, time_step, epoch, upsample(number.y, number.x) + (k), tolerance, first_step + (k), \
        faults                                                                                          \
  }

typedef struct {
  constant ExternalTable* external;
  global const float2* grids;
  real length;
  real epoch;
  ulong number;
  real tolerance;
  uint serial;
  global uint* faults;
} Step;

static inline void record_particle(Step step, uint word, Body body) {
  const uint copy = INDEX_HIGH(2 * body.index_high + (body.label.x >> 31));
  atomic_min(step.faults + copy * FAULT_WORDS + word, body.label.x - (copy << 31));
}

static inline void record_overflow(Step step, uint quantity, Body body) {
  if (atomic_min(step.faults, step.serial) >= step.serial) record_particle(step, 1 + quantity, body);
}

// Above its component, the second word of a label has five bits of level, three for the last change of level,
// and the top half of a float: the length of step that the particle last asked for, or 0 before its first.
static inline uint step_level(uint2 label) {
#ifdef BLOCKS
  return label.y >> 8 & 31;
#else
  return 0;
#endif
}

static inline bool is_due(uint2 label, uint tick) {
  return (tick & ((WHOLE_STEP >> step_level(label)) - 1)) == 0;
}

static inline real part_of_step(uint ticks) {
  return (real)ticks * (1.0F / WHOLE_STEP);
}

// A particle's own step, as far as it has come at a tick. `start` and `now` are in the input's unit of time.
typedef struct {
  real length;
  real elapsed;
  real start;
  real now;
} ParticleStep;

static inline ParticleStep particle_step_at(Step step, uint2 label, uint tick) {
  const uint ticks = WHOLE_STEP >> step_level(label);
  const uint first = (tick - 1) & ~(ticks - 1);
  const real length = step.length * step.external->units.z;
  const ParticleStep own_step = {step.length * part_of_step(ticks), step.length * part_of_step(tick - first),
                                 step.epoch + ((real)step.number + part_of_step(first)) * length,
                                 step.epoch + ((real)step.number + part_of_step(tick)) * length};
  return own_step;
}

static inline real magnitude_of(real3 vector) {
  const real largest = fmax(fmax(fabs(vector.x), fabs(vector.y)), fabs(vector.z));
  return largest > 0 ? largest * sqrt(inner_product(vector / largest, vector / largest)) : largest;
}

static inline real3 with_external(Step step, real3 gravity, PhasePoint phase, real time) {
#ifdef EXTERNAL
  gravity += external_force(step.external, step.grids, phase, time).xyz;
#endif
  return gravity;
}

// Whether a particle's orbit matters by itself, so that each of its steps is checked. The host defines
// CHECK_BODIES when forces are exact, which selects tracers and unsoftened bodies, and CHECK_ALL when there
// is no self-gravity.
static inline bool is_checked(Body body) {
#if defined(CHECK_ALL)
  return true;
#elif defined(CHECK_BODIES)
  return body.position.w == 0 || body.velocity.w == 0;
#else
  return false;
#endif
}

// Counts a step whose acceleration changed by `change`, if its error is estimated at over COARSE_STEP. The
// words of `faults` start with all bits set, so they count down.
static inline void count_unresolved(Step step, Body body, real length, real3 change, real error) {
  // Where the acceleration passes through zero, or is only rounding, its change is large and does no harm.
  const real kick = length * magnitude_of(change) / 12;
  error = fmin(error, 10 * kick / magnitude_of(body.velocity.xyz));
  if (!(kick > 0x1p-20F && error > COARSE_STEP)) return;
  global uint* counts = step.faults + UNRESOLVED_COUNTS + (body.position.w == 0 ? 1 : 0);
  atomic_dec(counts);
  if (error > WRONG_STEP) atomic_dec(counts + 2);
  record_particle(step, UNRESOLVED_PARTICLE, body);
}

// What a scheme learns at the end of one step about the next.
typedef struct {
  real length;  // The longest step that the scheme's criterion allows.
  real3 jerk;   // The mean jerk during the step that has ended.
} StepEstimate;
