// Constants that kernels and the host share. This file is both OpenCL C and C++. A quad is 16 bytes, the size
// of a float4 or a uint4.
#ifndef POLYGLOW_KERNEL_CONSTANTS_H
#define POLYGLOW_KERNEL_CONSTANTS_H

enum {
  // Direct summation. Sources are padded with massless rows to a whole number of tiles.
  SOURCE_TILE = 256,
  GPU_GROUP_SIZE = 128,
  GPU_TARGETS_PER_ITEM = 4,
  CPU_TARGETS_PER_ITEM = 32,
  LISTED_GROUP_SIZE = 32,
  LISTED_TARGETS_PER_GROUP = 4,
  SYMMETRIC_BLOCK = 16 * GPU_GROUP_SIZE,

  // The tree. A leaf's particles fill the lanes of one work-group. Levels count up from the leaves, and a
  // cell of level k holds at most LEAF_SIZE * 8^k particles.
  LEAF_SIZE = 32,
  TREE_LEVELS = 12,
  NODE_BYTES = 64,
  // Up to this many distinct softenings each get a band of bands.h.
  MOST_BANDS = 16,
  LIST_CHUNK = 32,
  SORT_GROUP_SIZE = 128,
  SORT_ITEMS = 7,
  SORT_TILE = SORT_GROUP_SIZE * SORT_ITEMS,
  SORT_WAYS = 9,
  BUCKET_SIZE = SORT_TILE * 7 / 8,
  LARGEST_BUCKET = 8 * SORT_TILE,
  SCAN_CHUNK = 32,
  SCAN_GROUP_SIZE = 128,

  // The sparse walk, which serves the substeps in which few particles are due.
  GROUP_FAN = 32,
  PLACED_ROWS = 8,
  TARGET_QUADS = 2,
  SPARSE_TARGETS_PER_GROUP = 4,

  // The sizes, in quads, of what workers send each other.
  SUMMARY_QUADS = 6,
  PAIR_QUADS = 5,
  // The remote nodes that cells of this level and above need are sent ahead of the rest.
  EARLY_LEVEL = 2,
  // This many work-items share the copying of one node's record.
  COPY_LANES = 16,

  // Exact sums: limb k counts units of 2^(32 k - 149), and the last limb counts non-finite terms.
  SUM_LIMBS = 10,
  SUM_KINETIC = 0,
  SUM_POTENTIAL = 1,
  SUM_MOMENTUM = 2,
  SUM_ANGULAR_MOMENTUM = 5,
  SUM_MASS = 8,
  SUM_QUANTITIES = 9,

  // radii.cl finds this many Lagrangian radii at once, with histograms of this many bins.
  RADIUS_COUNT = 5,
  RADIUS_BINS = 256,

  // Block steps. A step of the system has this many ticks, which the deepest level takes one at a time.
  DEEPEST_LEVEL = 30,
  WHOLE_STEP = 1 << DEEPEST_LEVEL,
  LEVEL_COUNT_RUN = 15,
  // A system of up to this many bodies is integrated by a single work-item.
  FEW_BODIES = 16,

  // rounding.cl makes a histogram of how many steps each particle has to spare, in powers of two.
  HEADROOM_BINS = 16,

  // The most fields, obstacles and parameters of a user's force that a run may have.
  MOST_FIELDS = 16,
  MOST_OBSTACLES = 16,
  MOST_FORCE_PARAMETERS = 32,

  // Drawing: the levels of the image pyramid, the margin of each in cells, the entries of the palette, and
  // the fixed-point light of an average particle.
  PYRAMID_LEVELS = 13,
  PYRAMID_MARGIN = 3,
  PALETTE_COMPONENTS = 192,
  MOST_TAGS = 8,
  MEAN_LIGHT = 1048576,
};

// The words of the schedule of block steps, which lets a device take substeps without the host.
enum {
  SCHEDULE_DUE,        // How many particles are due in the substep in progress.
  SCHEDULE_LISTED,     // How many of those have been listed so far.
  SCHEDULE_TICK,       // The tick that the last substep reached.
  SCHEDULE_NEXT_TICK,  // The tick of the substep in progress.
  SCHEDULE_TAKEN,      // The steps that particles have taken in the device's substeps.
  SCHEDULE_LEVELS,     // The number of particles at each level follows.
  SCHEDULE_WORDS = SCHEDULE_LEVELS + DEEPEST_LEVEL + 1
};

// The quantity that splat.cl draws.
enum { SHOW_COLOUR, SHOW_DENSITY, SHOW_SPEED, SHOW_MASS, SHOW_PROJECTION, SHOW_FIELD, SHOW_LOG_FIELD };
// Whether marks.h leaves out the particles that have no value of a field. While the values are missing, that
// is all of them.
enum { VALUES_IGNORED, VALUES_NEEDED, VALUES_MISSING };
// What tagging.cl tests: the place in the picture, or a quantity.
enum { TAG_BOX, TAG_DISTANCE, TAG_X, TAG_Y, TAG_Z, TAG_SPEED, TAG_MASS, TAG_DENSITY, TAG_FIELD };
// How splat.cl deposits a glow. Blending spreads it over nine cells on each of two levels of the pyramid, so
// that it moves and grows smoothly. Where many glows overlap, a hash of the particle's index chooses four
// cells of one level, or even one cell, and the sum looks the same.
enum { DEPOSIT_BLENDED, DEPOSIT_ONE_LEVEL, DEPOSIT_ONE_CELL };

// For projected density: the fixed-point mass of the whole system, and the ratio between the units of the
// three half-precision floats that hold a pixel. The unit of the middle one is 1.
#define WHOLE_MASS 0x1p60F
#define WIDE_STEP 0x1p12F

// The parts of the early and the late message of let_exchange.cl, in order. Their counts fill two quads.
enum { EARLY_PAIRS, EARLY_MOMENTS, LATE_PAIRS, LATE_MOMENTS, LATE_LEAVES, LATE_PARTICLES, LET_PARTS = 8 };

// The quantities that integrate/body.h reports to the host when they leave the range of the floating-point
// type.
enum { OVERFLOW_POSITION, OVERFLOW_FORCE, OVERFLOW_VELOCITY, OVERFLOW_EXTERNAL, OVERFLOW_QUANTITIES };

// The same buffer then counts the steps that were too long: for massive particles and for tracers, at each of
// the two errors below. Its last word is the least input index that had such a step.
enum {
  UNRESOLVED_COUNTS = 1 + OVERFLOW_QUANTITIES,
  UNRESOLVED_PARTICLE = UNRESOLVED_COUNTS + 4,
  FAULT_WORDS
};
#define COARSE_STEP 0.002F
#define WRONG_STEP 0.01F

// The fields of external.h. A point mass is a disk with no radius.
enum {
  FIELD_UNIFORM,
  FIELD_DISK,
  FIELD_HERNQUIST,
  FIELD_NFW,
  FIELD_SAMPLED,
  FIELD_LOGARITHMIC,
  FIELD_TRIAXIAL_NFW,
  FIELD_BAR
};

// The coefficients of each sampled field start at a multiple of this, so that a float can hold the place.
enum { GRID_BLOCK = 256 };

// What sum_shells adds up in each shell. Velocities and their squares have a radial, a polar and an azimuthal
// part.
enum { SHELL_COUNT, SHELL_MASS, SHELL_VELOCITY, SHELL_SQUARES = 5, SHELL_QUANTITIES = 8 };
// No particle's label has this component.
enum { ANY_COMPONENT = 255 };
// The most shells of a profile, with the sphere inside them.
enum { MOST_SHELLS = 129 };

// The largest length or speed, in device units. The square of a much larger one overflows fp32.
#define LARGEST_VALUE 0x1p60F

// The least squared softening, in device units. Its power -3/2 is finite in fp32, so a particle's force on
// itself is exactly 0 with no test in the inner loop. It does not affect pairs that are more than 2^-28
// apart.
#define SOFTENING_FLOOR 0x1p-80F

// A periodic box has this side in device units, and is centred on the origin. It is a little smaller than the
// cell of the tree that holds it, so particles can drift out of it during a step and still be in that cell.
// Moving a point across a face by this length is exact.
#define BOX_SIDE 0.9375F

// The solvers sum over the box and the 26 images that touch it. An entry of the tree's lists has the number
// of its image above the NODE_DIGITS bits of its node.
enum { BOX_IMAGES = 27, NODE_DIGITS = 25 };

// Minus the potential at the centre of those 27 boxes, for a uniform density of 1.
#define IMAGES_DEPTH 18.826F

#define NO_NODE 0xffffffffU

#endif
