/* The number types of the physics. A translation unit is compiled for one precision: double with WHORL_FP64, and float
 * without. `scalar` is one number. `real` is also one number, except in the CPU's sweeps, where it is a SIMD vector of
 * WHORL_VECTOR_BYTES with one cell in each lane. */
#pragma once
#include "base/portable.h"

#ifdef WHORL_FP64
typedef double scalar;
#define NUMBER(both) ((both).wide)
#define SCALAR_FUNCTION(name) name
#else
typedef float scalar;
#define NUMBER(both) ((both).narrow)
#define SCALAR_FUNCTION(name) name##f
#endif

/* Converts a constant to the working precision, so that fp32 arithmetic is not promoted to double. */
#define R(constant) ((scalar)(constant))

#ifdef WHORL_VECTOR_BYTES
typedef scalar real __attribute__((vector_size(WHORL_VECTOR_BYTES)));
enum { LANES = WHORL_VECTOR_BYTES / sizeof(scalar) };
OPERATOR real to_real(scalar value) { return value - (real){0}; }
OPERATOR real square_root(real value) {
  for (int lane = 0; lane < LANES; lane++) value[lane] = SCALAR_FUNCTION(sqrt)(value[lane]);
  return value;
}

/* The result of comparing two vectors: all bits are set in each lane where the comparison holds. */
typedef __typeof__((real){0} < (real){0}) LaneFlags;

#define LANE(vector, lane) (vector)[lane]
OPERATOR real positive_part(real value) { return (real)((LaneFlags)value & (value > 0)); }
OPERATOR real lesser(real a, real b) { return (real)(((LaneFlags)a & (a < b)) | ((LaneFlags)b & ~(a < b))); }
OPERATOR real greater(real a, real b) { return (real)(((LaneFlags)a & (a > b)) | ((LaneFlags)b & ~(a > b))); }
OPERATOR real absolute(real value) { return (real)((LaneFlags)value & ~(LaneFlags)to_real(R(-0.0))); }
#else
typedef scalar real;
enum { LANES = 1 };
#define LANE(vector, lane) (vector)
OPERATOR real to_real(scalar value) { return value; }
OPERATOR real positive_part(real value) { return value > 0 ? value : 0; }
OPERATOR real lesser(real a, real b) { return a < b ? a : b; }
OPERATOR real greater(real a, real b) { return a > b ? a : b; }
OPERATOR real absolute(real value) { return SCALAR_FUNCTION(fabs)(value); }
#endif

/* A `real` in memory that may start at any cell of a column, and so is only aligned as a scalar is. */
#ifdef WHORL_VECTOR_BYTES
typedef real UnalignedReal __attribute__((aligned(sizeof(scalar)), may_alias));
#else
typedef real UnalignedReal;
#endif

#if defined(__CUDACC__) && !defined(WHORL_FP64)
/* The GPU's approximate instructions are accurate to an ulp or two. They avoid the exact versions' slow path, which
 * costs registers. */
OPERATOR real reciprocal(real value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}
OPERATOR real square_root(real value) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}
#else
OPERATOR real reciprocal(real value) { return R(1) / value; }
#ifndef WHORL_VECTOR_BYTES
OPERATOR real square_root(real value) { return SCALAR_FUNCTION(sqrt)(value); }
#endif
#endif

/* Computes a b + c. The compilers are told not to fuse operations, so only this macro does, and only on the GPU. The
 * CPU never fuses, so every instruction set gives the same bits. */
#ifdef __CUDACC__
#define FMA(a, b, c) SCALAR_FUNCTION(fma)(a, b, c)
#else
#define FMA(a, b, c) ((a) * (b) + (c))
#endif

/* The initial value of a sum. Since x + -0 is x for every x, the compiler drops the first addition. */
#define EMPTY_SUM to_real(R(-0.0))

/* Returns sum + sign * term, for a compile-time sign of -1, 0 or 1. */
OPERATOR real add_signed(real sum, int sign, real term) { return sign > 0 ? sum + term : sign < 0 ? sum - term : sum; }
