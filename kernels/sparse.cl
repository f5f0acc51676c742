// The rows of a substep in which few particles are due.

// Writes two quads for each of those, in any order: its position and strength; its softening and row.
kernel void list_targets(global const float* restrict strengths, global const float4* restrict positions,
                         global const float4* restrict velocities, uint count, global uint* restrict listed,
                         global float4* restrict targets) {
  const uint row = get_global_id(0);
  if (row >= count || isinf(strengths[row])) return;
  const uint k = atomic_inc(listed);
  targets[2 * k] = (float4)(positions[row].xyz, strengths[row]);
  targets[2 * k + 1] = as_float4((uint4)(as_uint(velocities[row].w), row, 0, 0));
}

kernel void deliver_to_targets(global const uint4* restrict targets, global const float4* restrict found,
                               uint count, global float4* restrict forces) {
  const uint k = get_global_id(0);
  if (k < count) forces[targets[2 * k + 1].y] = found[k];
}
