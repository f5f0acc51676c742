// The images of a periodic box that the solvers sum over. far_field.cl adds all the others. Without PERIODIC
// there is only image 0, which is the system itself. Include constants.h first.

#ifdef PERIODIC
enum { IMAGES = BOX_IMAGES };
#define IMAGE_BITS (31U << NODE_DIGITS)
#else
enum { IMAGES = 1 };
#define IMAGE_BITS 0U
#endif

// Where an image lies. Its three digits in base 3 are for x, y and z, and a digit of 2 stands for -1. The
// masks have a bit for each image that is ahead, or behind, along an axis.
static inline float3 image_offset(uint image) {
  const uint3 ahead = (uint3)(0x2492492, 0xe07038, 0x3fe00) >> (uint3)image & 1;
  const uint3 behind = (uint3)(0x4924924, 0x70381c0, 0x7fc0000) >> (uint3)image & 1;
  return convert_float3(as_int3(ahead - behind)) * BOX_SIDE;
}

// Moves a point to the image that is in the IMAGE_BITS of a word.
static inline float4 in_image(float4 point, uint word) {
#ifdef PERIODIC
  if (word & IMAGE_BITS) point.xyz += image_offset((word & IMAGE_BITS) >> NODE_DIGITS);
#endif
  return point;
}
