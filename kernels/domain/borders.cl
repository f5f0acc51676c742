// Reads the borders between domains off a worker's sorted keys.
#include "morton.h"

// Writes the key at `place` to borders[border], with its input index in place of its row, and always in eight
// words. It needs one work-item.
kernel void read_border(global const Key* restrict keys, uint place, global const uint2* restrict labels,
                        global uint8* restrict borders, uint border) {
  if (get_global_id(0) > 0) return;
  Key key = keys[place];
  key.s3 = labels[key.s3].x;
#ifdef EXTENDED
  borders[border] = key;
#else
  borders[border] = (uint8)(key, (uint4)0);
#endif
}
