// Arithmetic on vectors of sixteen reals, for kernels that run on a CPU's vector units. Include real.h first.
enum { LANES = 16 };

#ifdef DOUBLE_PRECISION
typedef double16 reals;
#define LANE_MASK(condition) convert_long16(condition)
#else
typedef float16 reals;
#define LANE_MASK(condition) (condition)
#endif

// PoCL's any() tests one lane after another, so Clang's reduction is faster. It is used only on CPU targets,
// since compilers that go through SPIR-V cannot translate it.
#if defined(__has_builtin) && (defined(__x86_64__) || defined(__aarch64__))
#if __has_builtin(__builtin_reduce_or)
#define ANY_LANE(condition) (__builtin_reduce_or(condition) != 0)
#endif
#endif

#if defined(__AVX512F__) && !defined(DOUBLE_PRECISION)
#define ROUGH_ROOT(x) __builtin_ia32_rsqrt14ps512_mask(x, (float16)0, (ushort)0xffff)
#elif defined(__AVX2__) && !defined(DOUBLE_PRECISION)
#define ROUGH_ROOT(x) (float16)(__builtin_ia32_rsqrtps256((x).lo), __builtin_ia32_rsqrtps256((x).hi))
#endif

#ifdef ROUGH_ROOT
// Returns mass / squared^(3/2), divided by INVERSE_CUBE_FACTOR. A Newton step is folded into the cube of the
// approximate inverse root. Its constant factor is left to the caller, who applies it once to the whole sum.
#define INVERSE_CUBE_FACTOR 1.5F
static inline reals scaled_inverse_cube(reals squared, real mass) {
  const reals rough = ROUGH_ROOT(squared);
  const reals square = rough * rough;
  return (rough * mass) * (square * MULADD(-squared, square, (reals)(5.0F / 3)));
}

static inline reals inverse_roots(reals squared) {
  const reals rough = ROUGH_ROOT(squared);
  return rough * MULADD(-0.5F * squared, rough * rough, (reals)1.5F);
}
#else
static inline reals inverse_roots(reals squared) {
  return (real)1 / sqrt(squared);
}

#define INVERSE_CUBE_FACTOR 1
static inline reals scaled_inverse_cube(reals squared, real mass) {
  const reals inverse = inverse_roots(squared);
  return inverse * inverse * inverse * mass;
}
#endif
