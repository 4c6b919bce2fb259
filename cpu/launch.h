/* Parallel loops on the host. cuda/launch.cuh gives the same names to kernels.
 *
 * PARALLEL_FOR(name, Arguments, body) defines name(stream, count, arguments), which calls body(arguments, item) for
 * each item. In PARALLEL_SUM the body also gets a Tally, and the tallies are added to arguments->totals. */
#pragma once
#include "base/real.h"
#include "lattice/kernels.h"
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

/* Flushes subnormal numbers to zero, and returns the mode to restore. They appear ahead of every wave front, and
 * arithmetic on them is very slow. */
static inline unsigned flush_subnormals(void) {
#ifdef __SSE2__
  const unsigned before = _mm_getcsr();
  _mm_setcsr(before | 0x8040U);
  return before;
#else
  return 0;
#endif
}

static inline void restore_subnormals(unsigned before __attribute__((unused))) {
#ifdef __SSE2__
  _mm_setcsr(before);
#endif
}

// NOLINTBEGIN(readability-non-const-parameter): the builtins write through these
OPERATOR void atomic_add(uint64_t *sum, uint64_t value) { __atomic_fetch_add(sum, value, __ATOMIC_RELAXED); }

OPERATOR void atomic_max(uint64_t *peak, uint64_t value) {
  uint64_t seen = __atomic_load_n(peak, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(peak, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

/* These two return the previous value. */
OPERATOR uint32_t atomic_take(uint32_t *count) { return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); }

OPERATOR uint32_t atomic_min32(uint32_t *least, uint32_t value) {
  uint32_t seen = __atomic_load_n(least, __ATOMIC_RELAXED);
  while (seen > value && !__atomic_compare_exchange_n(least, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return seen;
}
// NOLINTEND(readability-non-const-parameter)

OPERATOR uint32_t atomic_load32(const uint32_t *value) { return __atomic_load_n(value, __ATOMIC_RELAXED); }
/* On a GPU this stops the compiler from moving loads across it. The CPU needs no such barrier. */
OPERATOR void pin_loads(void) {}
OPERATOR uint32_t join_low_halves(uint32_t low, uint32_t high) { return (low & 0xffffU) | high << 16; }

/* TEAM consecutive items form a team: a warp on a GPU. Every member must call team_add, which adds their values to the
 * sum. */
enum { TEAM = 1 };
OPERATOR void team_add(uint64_t *sum, uint64_t value) { atomic_add(sum, value); }

static inline void totals_add(Totals *totals, const Tally *tally) {
  for (int s = 0; s < TALLY_SUMS; s++) {
    atomic_add(&totals->low[s], low_half(tally->sum[s]));
    atomic_add(&totals->high[s], high_half(tally->sum[s]));
  }
  atomic_max(&totals->peak, tally->peak);
}

/* Threads take the items in runs of this length. An item of a kernel on vectors is a vector of cells. */
enum { HOST_RUN = 512 / LANES };

// NOLINTBEGIN(bugprone-macro-parentheses): its arguments are statements
#define HOST_LOOP(name, Arguments, before, call, after)                                                                \
  static void name(Stream stream __attribute__((unused)), size_t count, const Arguments *arguments) {                  \
    _Pragma("omp parallel for schedule(static) if (count > HOST_RUN)") for (size_t run = 0; run < count;               \
                                                                            run += HOST_RUN) {                         \
      const unsigned mode = flush_subnormals();                                                                        \
      const size_t end = count - run < HOST_RUN ? count : run + HOST_RUN;                                              \
      before;                                                                                                          \
      for (size_t item = run; item < end; item++) call;                                                                \
      after;                                                                                                           \
      restore_subnormals(mode);                                                                                        \
    }                                                                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define PARALLEL_FOR(name, Arguments, body) HOST_LOOP(name, Arguments, , body(arguments, item), )
#define PARALLEL_FOR_HEAVY PARALLEL_FOR
#define PARALLEL_FOR_WIDE PARALLEL_FOR
#define PARALLEL_FOR_BULKY PARALLEL_FOR
#define PARALLEL_SUM(name, Arguments, body)                                                                            \
  HOST_LOOP(name, Arguments, Tally tally = {0}, body(arguments, item, &tally), totals_add(arguments->totals, &tally))
