// Reads and writes the few rows of a sample. One work-item takes each of the `count` entries of `rows`.

// `leaves_so_far` is the prefix sum that tree_shape.cl makes.
kernel void find_sampled_leaves(global const uint* restrict rows, uint count,
                                global const uint* restrict places, global const uint* restrict leaves_so_far,
                                global uint* restrict leaves) {
  const uint k = get_global_id(0);
  if (k < count) leaves[k] = leaves_so_far[places[rows[k]]] - 1;
}

// The forces are in the order of the rows or, if `sorted`, in that of the tree.
kernel void read_sampled_forces(global const uint* restrict rows, uint count,
                                global const uint* restrict places, uint sorted,
                                global const float4* restrict forces, global float4* restrict sampled) {
  const uint k = get_global_id(0);
  if (k < count) sampled[k] = forces[sorted ? places[rows[k]] : rows[k]];
}

kernel void set_sampled_sizes(global const uint* restrict rows, uint count,
                              global const float* restrict sampled,
                              global float* restrict acceleration_sizes) {
  const uint k = get_global_id(0);
  if (k < count) acceleration_sizes[rows[k]] = sampled[k];
}
