/* Finds the bounding box of points by a tree of reductions. */
#pragma once
#include "lattice/utilities.h"

enum { REDUCE_FAN = 64, REDUCE_WIDTH = 3 };
typedef enum { REDUCE_MIN, REDUCE_MAX } Reduction;

typedef struct {
  Reduction reduction;
  const double *in;
  double *out;
  size_t numbers_in, numbers_out;
} ReduceArguments;

/* Each output combines every numbers_out-th input, so neighbouring threads read neighbouring memory. */
OPERATOR void reduce_number(const ReduceArguments *a, size_t item) {
  double result = a->reduction == REDUCE_MIN ? INFINITY : -INFINITY;
  for (size_t i = item; i < a->numbers_in; i += a->numbers_out) {
    const double value = a->in[i];
    if (a->reduction == REDUCE_MIN ? value < result : value > result) result = value;
  }
  a->out[item] = result;
}
PARALLEL_FOR(reduce_level, ReduceArguments, reduce_number)

/* The tree's intermediate levels together hold at most a 63rd of the points, plus one for each level. */
static size_t reduce_scratch_bytes(size_t count) {
  return (count / (REDUCE_FAN - 1) + 8) * REDUCE_WIDTH * sizeof(double);
}

static void reduce(Stream stream, Reduction reduction, const double *in, size_t count, double *out, void *scratch) {
  double *level = (double *)scratch;
  do {
    const size_t left = count > REDUCE_FAN ? divide_up(count, REDUCE_FAN) : 1;
    const ReduceArguments a = {reduction, in, left == 1 ? out : level, count * REDUCE_WIDTH, left * REDUCE_WIDTH};
    reduce_level(stream, a.numbers_out, &a);
    in = level;
    level += a.numbers_out;
    count = left;
  } while (count > 1);
}

static void bounding_box(Stream stream, const double *points, size_t count, double *out, void *scratch) {
  reduce(stream, REDUCE_MIN, points, count, out, scratch);
  reduce(stream, REDUCE_MAX, points, count, out + 3, scratch);
}
