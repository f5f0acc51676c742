// Gives every worker all the particles, in Morton order. Domains are consecutive runs of that order, so each
// worker sorts only its own, and the runs are laid end to end.
//
// A message holds `count` particles as in point.h, followed by the size of each one's last acceleration.
#include "constants.h"
#include "copy_row.h"
#include "morton.h"

// Writes the message for the `count` sorted keys from `first`, whose places in the whole order begin at
// `origin`. places[row] receives the place of each of the `rows`, or NO_NODE for one that has left the
// domain. One work-item takes each sorted key.
kernel void pack_domain(global const Key* restrict keys, uint rows, uint first, uint count, uint origin,
                        global const float4* restrict positions, global const float4* restrict residues,
                        global const float4* restrict velocities,
                        global const float* restrict acceleration_sizes, global float4* restrict message,
                        global uint* restrict places) {
  if (get_global_id(0) >= rows) return;
  const uint row = keys[get_global_id(0)].s3;
  const uint i = get_global_id(0) - first;
  places[row] = i < count ? origin + i : NO_NODE;
  if (i >= count) return;
  copy_row(positions, residues, velocities, row, message + (size_t)i * PARTICLE_QUADS);
  ((global float*)(message + (size_t)count * PARTICLE_QUADS))[i] = acceleration_sizes[row];
}

// Copies the message at quad `first` of `messages` to the places from `origin`. Each particle also gets a
// key, which ends in its place. One work-item takes each particle.
kernel void unpack_domain(global const uint4* restrict messages, uint first, uint count, uint origin,
                          global uint4* restrict particles, global uint* restrict acceleration_sizes,
                          global Key* restrict keys) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  global const uint4* particle = messages + first + (size_t)i * PARTICLE_QUADS;
  const uint place = origin + i;
  for (uint q = 0; q < PARTICLE_QUADS; ++q) particles[(size_t)place * PARTICLE_QUADS + q] = particle[q];
  acceleration_sizes[place] = ((global const uint*)(messages + first + (size_t)count * PARTICLE_QUADS))[i];
  keys[place] = key_of(particle, particle + 1, 0, place);
}
