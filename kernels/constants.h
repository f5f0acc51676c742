// Constants that kernels and the host share. This file is both OpenCL C and C++.
#ifndef POLYGLOW_KERNEL_CONSTANTS_H
#define POLYGLOW_KERNEL_CONSTANTS_H

enum {
  // Direct summation. Sources are padded with massless rows to a whole number of tiles.
  SOURCE_TILE = 256,
  GPU_GROUP_SIZE = 128,
  GPU_TARGETS_PER_ITEM = 4,
  CPU_TARGETS_PER_ITEM = 32,

  // The tree. A leaf fills the lanes of one group, and a cell of tier k holds at most LEAF_SIZE * 8^k
  // particles.
  LEAF_SIZE = 32,
  TIERS = 10,
  NODE_BYTES = 64,
  LIST_CHUNK = 32,
  SORT_GROUP_SIZE = 128,
  SORT_ITEMS = 7,
  SORT_TILE = SORT_GROUP_SIZE * SORT_ITEMS,
  SCAN_CHUNK = 32,

  // Exact sums: limb k counts units of 2^(32 k - 149), and the last limb counts non-finite terms.
  SUM_LIMBS = 10,
  SUM_KINETIC = 0,
  SUM_POTENTIAL = 1,
  SUM_MOMENTUM = 2,
  SUM_QUANTITIES = 5,

  // Light: the depth of the image pyramid, and the fixed-point light of an average particle.
  PYRAMID_LEVELS = 9,
  MEAN_LIGHT = 1048576,
};

// The least squared softening, in device units. Its power -3/2 is finite in fp32, so a particle's pull on
// itself is exactly 0 with no test in the inner loop. Pairs more than 2^-28 apart do not notice it.
#define SOFTENING_FLOOR 0x1p-80F

#endif
