/* Finds the face-connected groups among a sorted list of selected cells, and sums over each. */
#pragma once
#include "lattice/kernels.h"

/* One group's sums. They are integers, so groups from different pieces and ranks merge exactly. All begin at zero. */
typedef struct {
  uint64_t cells;
  uint64_t coordinate_sum[3];
  uint64_t inverted_low[3], high[3]; /* in global coordinates; a minimum is stored as the maximum of its complement */
  uint64_t integral_low, integral_high; /* halves of a fixed-point sum */
  uint64_t peak; /* the peak_key in the high half, and the complement of its cell's place in the low */
} GroupSums;

/* A cell whose group may continue in another piece of the list, or on another rank or level. */
typedef struct {
  uint32_t place, group;
} BorderCell;

/* Returns an integer that sorts as the value does, or as its magnitude if `absolute`. peak_value is the inverse. */
PORTABLE uint32_t peak_key(float value, bool absolute) {
  const uint32_t bits = float_bits(value), negative = bits >> 31;
  return absolute ? bits << 1 | negative : negative ? ~bits : bits | 0x80000000U;
}

PORTABLE float peak_value(uint32_t key, bool absolute) {
  return float_from_bits(absolute ? key >> 1 | key << 31 : key >> 31 ? key & 0x7fffffffU : ~key);
}

typedef struct {
  Block block;
  const uint8_t *mask;  /* set only if there are other levels, into which groups may continue */
  const uint8_t *flags; /* for each place in the block, x fastest: whether it is selected */
  uint32_t *row_counts;
  const uint32_t *list; /* the selected places of one piece */
  uint32_t count;
  uint32_t *parent, *label, *order, *is_root; /* each has an entry for each cell of the list */
  const uint32_t *roots_before;               /* the prefix sums of is_root */
  uint8_t *on_border;
  const uint32_t *borders;      /* indices into the list */
  const void *values;           /* of the quantity, for each cell of the list */
  bool wide, absolute;          /* whether the values are doubles; whether the peak is by magnitude */
  uint32_t first_group, groups; /* the range of groups that sum_groups sums */
  void *out;
} LabelArguments;

/* The number of cells that one thread of sum_groups sums. */
enum { LABEL_RUN = 16 };

/* The kernels, in the order in which they run. */
typedef struct {
  void (*count_rows)(Stream, size_t rows, const LabelArguments *);
  void (*start)(Stream, size_t count, const LabelArguments *);
  void (*join)(Stream, size_t count, const LabelArguments *);
  void (*find_roots)(Stream, size_t count, const LabelArguments *);
  void (*number)(Stream, size_t count, const LabelArguments *);       /* once is_root is scanned */
  void (*list_borders)(Stream, size_t count, const LabelArguments *); /* out: BorderCell */
  void (*sum_groups)(Stream, size_t runs, const LabelArguments *); /* once label and order are sorted; out: GroupSums */
} Labelling;
