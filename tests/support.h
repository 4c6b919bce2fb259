/* What the C tests share. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <unistd.h>

#include "base/portable.h"

enum { SKIPPED = 77 };

/* cmocka's own comparison passes on NaN. */
#define assert_near(value, expected, tolerance)                                                                        \
  do {                                                                                                                 \
    const double found_ = (value), wanted_ = (expected);                                                               \
    if (!(fabs(found_ - wanted_) <= (tolerance))) fail_msg("%s is %.17g, not %.17g", #value, found_, wanted_);         \
  } while (0)

/* Skips the test if that model's folder has been deleted. Tests run in the root of the sources. */
#define need_model(name)                                                                                               \
  do {                                                                                                                 \
    if (access("models/" name, F_OK) != 0) {                                                                           \
      print_message("skipped: it needs models/" name ", which is absent\n");                                           \
      skip();                                                                                                          \
    }                                                                                                                  \
  } while (0)

static inline uint64_t random_bits(uint64_t *seed) { return mix_bits(*seed += 0x9e3779b97f4a7c15U); }
/* From -1 to 1. */
static inline double random_signed(uint64_t *seed) { return ldexp((double)(random_bits(seed) >> 11), -52) - 1; }
