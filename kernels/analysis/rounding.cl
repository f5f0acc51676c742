// Estimates for how many more steps single precision will be enough for each particle: its headroom.
#include "constants.h"

// Counts a particle in the bin of the steps that it can fly straight on before a coordinate passes `limit`:
// bin 0 for under one, and bin k for from 2^(k - 1).
static inline void count_headroom(float limit, float extent, float step_distance, global uint* bins) {
  const float room = limit - extent;
  if (!(room < step_distance * (1 << (HEADROOM_BINS - 1)))) return;
  atomic_inc(bins + (room > step_distance ? min(ilogb(room / step_distance) + 1, HEADROOM_BINS - 1) : 0));
}

static inline float largest_component(float4 vector) {
  return fmax(fmax(fabs(vector.x), fabs(vector.y)), fabs(vector.z));
}

// A coordinate is rounded by up to 2^-24 of itself. The first HEADROOM_BINS count the particles for which
// that is about to pass tolerances.x of the distance to the fourth nearest neighbour. The next count those
// for which it is about to change the force by tolerances.y. `neighbours` is as in neighbours.h. One item a
// row.
kernel void count_headrooms(global const float4* restrict positions, global const float4* restrict velocities,
                            global const float4* restrict forces, global const float4* restrict neighbours,
                            uint rows, float gravitational_constant, float time_step, float2 tolerances,
                            uint periodic, float typical_acceleration, global uint* bins) {
  const uint row = get_global_id(0);
  if (row >= rows || isinf(neighbours[row].x)) return;
  const float softening = velocities[row].w;
  const float2 squares = neighbours[row].xy + SOFTENING_FLOOR;
  const float2 softened = squares + softening * softening;
  const float2 distances = sqrt(softened);
  const float mass = gravitational_constant * neighbours[row].z;
  const float nearest_acceleration = mass / softened.x;
  const float acceleration = fmax(length(forces[row].xyz), typical_acceleration) + nearest_acceleration;
  if (!(acceleration > 0)) return;

  // The rounding of the velocity counts for as long as the neighbours take to move each other.
  // In a periodic box, no speed takes a particle any farther out.
  const float speed = periodic ? 0 : largest_component(velocities[row]);
  const float extent = largest_component(positions[row]) + speed * sqrt(distances.x / acceleration);
  const float step_distance = speed * fabs(time_step);
  count_headroom(0x1p24F * tolerances.x * distances.y, extent, step_distance, bins);
  // The force changes across the nearest neighbour's field, or across that of the density.
  const float gradient = 2 * fmax(nearest_acceleration / distances.x, mass / squares.y * rsqrt(squares.y));
  count_headroom(0x1p24F * tolerances.y * (acceleration / gradient), extent, step_distance,
                 bins + HEADROOM_BINS);
}
