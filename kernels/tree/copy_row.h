// Writes one row of a shard as a particle of point.h. Include constants.h first.
static inline void copy_row(global const float4* positions, global const float4* residues,
                            global const float4* velocities, uint row, global float4* particle) {
  particle[0] = positions[row];
#if PARTICLE_QUADS > 1
  float4 second = 0;
#ifdef EXTENDED
  second = residues[row];
#endif
  second.w = fmax(velocities[row].w * velocities[row].w, SOFTENING_FLOOR);
  particle[1] = second;
#endif
}
