// The floating-point type of the state, and the vendor-specific arithmetic, each piece with a portable
// equivalent.
//
// Every fused multiply-add is written out. A compiler that chose its own could choose differently for two
// lanes of an unrolled loop, and a particle's bits would then depend on how the particles are divided among
// the workers.
#pragma OPENCL FP_CONTRACT OFF

#ifdef DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double3 real3;
typedef double4 real4;
#else
typedef float real;
typedef float3 real3;
typedef float4 real4;
#endif

#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif

// Computes a * b + c. It is fused only where the hardware can do so, since an emulated fma() is very slow.
#ifdef HARDWARE_FMA
#define MULADD(a, b, c) fma(a, b, c)
#else
#define MULADD(a, b, c) ((a) * (b) + (c))
#endif

static inline real inverse_root(real x) {
#if defined(DOUBLE_PRECISION)
  return rsqrt(x);
#elif defined(INLINE_PTX)
  // native_rsqrt would add instructions to handle denormals, which the softening floor rules out.
  float y;
  __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#else
  return native_rsqrt(x);
#endif
}
