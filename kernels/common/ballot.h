// A vote among the 32 work-items of a group. Include real.h first.

// Sets masks[k] to the work-items that have bit k in their flags. All must call it. `votes` has room for
// `bits` words. It is also a barrier.
INLINE void ballot(local uint* votes, uint flags, int bits, uint* masks) {
#ifdef INLINE_PTX
#pragma unroll
  for (int k = 0; k < bits; ++k) {
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(masks[k])
                     : "r"(flags & 1U << k));
  }
#else
  if (get_local_id(0) < bits) votes[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (; flags != 0; flags &= flags - 1) atomic_or(votes + 31 - clz(flags & -flags), 1U << get_local_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int k = 0; k < bits; ++k) masks[k] = votes[k];
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}
