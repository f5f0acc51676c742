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
  // Up to this many distinct softenings each get a band of bands.h.
  MOST_BANDS = 16,
  LIST_CHUNK = 32,
  SORT_GROUP_SIZE = 128,
  SORT_ITEMS = 7,
  SORT_TILE = SORT_GROUP_SIZE * SORT_ITEMS,
  SCAN_CHUNK = 32,

  // Between workers, counted in quads of 16 bytes.
  PLAIN_ROW_QUADS = 5,
  EXTENDED_ROW_QUADS = 8,
  ZONE_QUADS = 6,
  PAIR_QUADS = 5,
  // What cells of this tier and above need of the other workers' nodes is sent ahead of the rest.
  EARLY_TIER = 2,
  // Items that share the copying of one record.
  COPY_LANES = 16,

  // Exact sums: limb k counts units of 2^(32 k - 149), and the last limb counts non-finite terms.
  SUM_LIMBS = 10,
  SUM_KINETIC = 0,
  SUM_POTENTIAL = 1,
  SUM_MOMENTUM = 2,
  SUM_QUANTITIES = 5,

  // Block steps. A step of the system has this many ticks, which the deepest level takes one at a time.
  DEEPEST_LEVEL = 30,
  WHOLE_STEP = 1 << DEEPEST_LEVEL,
  CENSUS_RUN = 256,
  // Up to this many bodies are moved by one item.
  FEW_BODIES = 16,

  // The check of rounding.cl counts particles by the powers of two of their steps to spare.
  HEADROOM_BINS = 16,

  // The surroundings.
  MOST_FIELDS = 16,
  MOST_OBSTACLES = 16,
  MOST_KNOBS = 32,

  // Light: the depth of the image pyramid, and the fixed-point light of an average particle.
  PYRAMID_LEVELS = 13,
  PYRAMID_MARGIN = 3,
  PALETTE_COMPONENTS = 192,
  MEAN_LIGHT = 1048576,
};

// What splat.cl sums.
enum { SHOW_COLOUR, SHOW_DENSITY, SHOW_SPEED, SHOW_MASS, SHOW_PROJECTION };
// A glow goes to nine cells on each of two levels, so that it moves and grows smoothly. Where many overlap,
// each particle's own fixed lots choose four cells of one level, or even one cell, and the sum looks the
// same.
enum { CARE_BLENDED, CARE_ONE_LEVEL, CARE_ONE_CELL };

// For projected density: the fixed-point mass of the whole system, and the ratio between the units of the
// three halves that hold a pixel. The middle one counts ones.
#define WHOLE_MASS 0x1p60F
#define WIDE_STEP 0x1p12F

// The parts of the early and the late parcel of let_exchange.cl, in order. Their counts fill two quads.
enum { EARLY_PAIRS, EARLY_MOMENTS, LATE_PAIRS, LATE_MOMENTS, LEAVES, LEAF_PARTICLES, PARTS = 8 };

// The quantities of motion.h's alarm.
enum { ALARM_POSITION, ALARM_FORCE, ALARM_VELOCITY, ALARM_OUTSIDE, ALARM_QUANTITIES };

// After those, the alarm counts steps that were too long: for massive particles and for tracers, at each of
// these two errors. Its last word is the least input index that had one.
enum { UNRESOLVED_COUNTS = 1 + ALARM_QUANTITIES, UNRESOLVED_PARTICLE = UNRESOLVED_COUNTS + 4, ALARM_WORDS };
#define COARSE_STEP 0.002F
#define WRONG_STEP 0.01F

// The fields of external.h. A point mass is a disk with no radius.
enum { FIELD_UNIFORM, FIELD_DISK, FIELD_HERNQUIST, FIELD_NFW };

// In device units. Squares of much larger lengths and speeds overflow fp32.
#define LARGEST_VALUE 0x1p60F

// The least squared softening, in device units. Its power -3/2 is finite in fp32, so a particle's pull on
// itself is exactly 0 with no test in the inner loop. Pairs more than 2^-28 apart do not notice it.
#define SOFTENING_FLOOR 0x1p-80F

#define NO_NODE 0xffffffffU

#endif
