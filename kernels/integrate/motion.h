// One particle's step: kick-drift-kick, or with JERKS the fourth-order Hermite scheme. With BLOCKS, a
// particle at level k takes 2^k steps of its own in one of the system's, which is counted in WHOLE_STEP
// ticks.
//
// A particle keeps its state of the start of its own step until that ends. Its force and jerk are those of
// gravity alone: what comes from outside is found again wherever it is needed.
//
// A value that is not finite never enters the state, where it could lead the tree astray. It raises the alarm
// instead: the first step that had one, then for each quantity the least input index at that step.
#include "constants.h"
#include "particle_hash.h"
#include "real.h"
// Each of these depends on those above it.
#include "extended.h"
#include "external.h"

// A row of the state.
typedef struct {
  real4 position;
  real4 velocity;
  real4 force;
  real4 jerk;
  uint2 label;
  // Of the position. Without EXTENDED, only a few bodies under Hermite keep one, and only within a step of
  // the system.
  real3 residue;
  real3 velocity_residue;
} Body;

static inline Flight flight_of(Body body) {
  const Flight flight = {body.position.xyz, body.velocity.xyz, body.residue, body.velocity_residue};
  return flight;
}

static inline Body with_flight(Body body, Flight flight) {
  body.position.xyz = flight.position;
  body.velocity.xyz = flight.velocity;
  body.residue = flight.residue;
  body.velocity_residue = flight.velocity_residue;
  return body;
}

static inline Flight kicked(Flight flight, real3 acceleration, real time) {
  add_product(&flight.velocity, &flight.velocity_residue, acceleration, time);
  return flight;
}

// At its own velocity.
static inline Flight drifted(Flight flight, real time) {
#ifdef EXTENDED
  flight.residue = MULADD(flight.velocity_residue, (real3)time, flight.residue);
#endif
  add_product(&flight.position, &flight.residue, flight.velocity, time);
  return flight;
}

// What the kernels of a step have in common. The first step of a launch is the `number`th, low word first,
// since the `epoch`, and the alarm knows it as `first_step`.
#define STEP_PARAMETERS                                                                                 \
  constant Outside *outside, real time_step, real epoch, uint2 number, real tolerance, uint first_step, \
      global uint *restrict alarm
#define STEP_AT(k)                                                                                    \
  (Step) {                                                                                            \
    outside, time_step, epoch, upsample(number.y, number.x) + (k), tolerance, first_step + (k), alarm \
  }

typedef struct {
  constant Outside* outside;
  real length;
  real epoch;
  ulong number;
  real tolerance;
  uint serial;
  global uint* alarm;
} Step;

static inline void raise_alarm(Step step, uint quantity, uint2 label) {
  if (atomic_min(step.alarm, step.serial) >= step.serial) atomic_min(step.alarm + 1 + quantity, label.x);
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

// A particle's own step, as far as it has come at a tick. `start` and `now` are the input's times.
typedef struct {
  real length;
  real elapsed;
  real start;
  real now;
} Stride;

static inline Stride stride_at(Step step, uint2 label, uint tick) {
  const uint ticks = WHOLE_STEP >> step_level(label);
  const uint first = (tick - 1) & ~(ticks - 1);
  const real length = step.length * step.outside->units.z;
  const Stride stride = {step.length * part_of_step(ticks), step.length * part_of_step(tick - first),
                         step.epoch + ((real)step.number + part_of_step(first)) * length,
                         step.epoch + ((real)step.number + part_of_step(tick)) * length};
  return stride;
}

static inline real magnitude_of(real3 vector) {
  const real largest = fmax(fmax(fabs(vector.x), fabs(vector.y)), fabs(vector.z));
  return largest > 0 ? largest * sqrt(inner_product(vector / largest, vector / largest)) : largest;
}

static inline real3 with_outside(Step step, real3 gravity, Flight flight, real time) {
#ifdef OUTSIDE
  gravity += outside_force(step.outside, flight, time).xyz;
#endif
  return gravity;
}

// Whether a particle's orbit matters by itself, so that each of its steps is checked. The host defines
// CHECK_BODIES for the direct solver, and CHECK_ALL too if that holds for softened particles as well.
static inline bool is_checked(Body body) {
#if defined(CHECK_ALL)
  return true;
#elif defined(CHECK_BODIES)
  return body.position.w == 0 || body.velocity.w == 0;
#else
  return false;
#endif
}

// Counts a step whose acceleration changed by `change`, and whose error is estimated at over COARSE_STEP. The
// alarm's words start with all bits set, so they count down.
static inline void count_unresolved(Step step, Body body, real length, real3 change, real error) {
  // Where the acceleration passes through zero, or is only rounding, its change is large and does no harm.
  const real kick = length * magnitude_of(change) / 12;
  error = fmin(error, 10 * kick / magnitude_of(body.velocity.xyz));
  if (!(kick > 0x1p-20F && error > COARSE_STEP)) return;
  global uint* counts = step.alarm + UNRESOLVED_COUNTS + (body.position.w == 0 ? 1 : 0);
  atomic_dec(counts);
  if (error > WRONG_STEP) atomic_dec(counts + 2);
  atomic_min(step.alarm + UNRESOLVED_PARTICLE, body.label.x);
}

// What the end of a step shows of the next.
typedef struct {
  real length;  // That the scheme's criterion allows.
  real3 jerk;   // The mean over the step.
} Outlook;

#ifdef JERKS
#include "hermite.h"
#else
#include "leapfrog.h"
#endif

#ifdef BLOCKS
static inline real asked_length(uint2 label) {
  return as_float(label.y & 0xffff0000U);
}

static inline uint2 asking_for(uint2 label, real length) {
  label.y =
      (label.y & 0xffff) | ((as_uint(clamp((float)length, 0x1p-120F, 0x1p120F)) + 0xffff) & 0xffff0000U);
  return label;
}

// Gives a particle the longest step that is within what it asks for, and that can start at this tick.
static inline uint2 with_level(Step step, uint2 label, uint tick) {
  uint level = 0;
  while (level < DEEPEST_LEVEL && (step.length * part_of_step(WHOLE_STEP >> level) > asked_length(label) ||
                                   (tick & ((WHOLE_STEP >> level) - 1)) != 0))
    ++level;
  return (uint2)(label.x, (label.y & ~0x1f00U) | level << 8);
}

// At the start of the system's step, whose length may differ from the last one's.
static inline uint2 open_levels(Step step, Body body) {
  return with_level(
      step, asked_length(body.label) > 0 ? body.label : asking_for(body.label, first_length(step, body)), 0);
}

// For a particle that has just taken a step of that length. Its next is from a 64th of that to twice as long.
static inline Body with_next_step(Step step, Body body, real length, Outlook outlook, uint tick) {
  const uint2 old = body.label;
  // Where rounding hides the motion, a shorter step would only follow noise.
  const real moved = length * (magnitude_of(body.velocity.xyz) + length * magnitude_of(body.force.xyz));
#ifdef EXTENDED
  const real resolution = 0x1p-42F;
#else
  const real resolution = sizeof(real) == 4 ? 0x1p-19F : 0x1p-47F;
#endif
  const bool resolved = moved > magnitude_of(body.position.xyz) * resolution;
  real wanted = outlook.length;
#ifndef JERKS
  // The criterion tells of the last step. Where it is falling, it will have fallen as far again.
  wanted *= clamp(wanted / asked_length(old), (real)0.5F, (real)1);
#endif
  body.label = with_level(
      step, asking_for(old, fmin(fmax(wanted, resolved ? length / 64 : length), 2 * length)), tick);
#ifndef JERKS
  if (tick < WHOLE_STEP) body.label = asking_for(body.label, outlook.length);
  // A change is kept as the number of halvings, where 7 stands for a doubling.
  const uint last = old.y >> 13 & 7;
  const uint change = (step_level(body.label) - step_level(old)) & 7;
  body.label.y = (body.label.y & ~0xe000U) | change << 13;
  body = mend_changes(body, outlook.jerk, last == 7 ? length / 2 : length * (real)(1 << last), length,
                      step.length * part_of_step(WHOLE_STEP >> step_level(body.label)));
#endif
  return body;
}
#endif

// Where a particle is at a tick. It stays where it was if that is out of range.
static inline Flight predict_body(Step step, Body body, uint tick) {
  Flight flight = fly_body(step, body, stride_at(step, body.label, tick));
  if (!(fabs(flight.position.x) + fabs(flight.position.y) + fabs(flight.position.z) < 2 * LARGEST_VALUE)) {
    raise_alarm(
        step,
        isfinite(flight.velocity.x + flight.velocity.y + flight.velocity.z) ? ALARM_POSITION : ALARM_OUTSIDE,
        body.label);
    flight = flight_of(body);
  }
  return flight;
}

// Ends the step of a particle that is due, given its gravity at the predicted flight.
static inline Body finish_body(Step step, Body body, Flight flight, real4 force, real4 jerk, uint tick) {
  const Stride stride = stride_at(step, body.label, tick);
  Outlook outlook = {0};
  const Flight end = land_body(step, body, flight, force, jerk, stride, &outlook);
  const real4 sum = (real4)(end.position + end.velocity, force.w);
  if (!isfinite(sum.x + sum.y + sum.z + sum.w)) {
    raise_alarm(step, isfinite(force.x + force.y + force.z + force.w) ? ALARM_VELOCITY : ALARM_FORCE,
                body.label);
    return body;
  }
  body = with_flight(body, end);
  body.force = force;
  body.jerk = jerk;
#ifdef BLOCKS
  body = with_next_step(step, body, stride.length, outlook, tick);
#endif
  return body;
}
