/* Macros and helpers that hide the differences between cc and nvcc, so that all other code is written once. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#define OPERATOR static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#else
#define PORTABLE static inline __attribute__((always_inline, unused))
#define OPERATOR PORTABLE
#define UNROLL _Pragma("GCC unroll 80")
#endif

/* A fully unrolled loop. The index is a constant in each pass, so arrays stay in registers and tables fold away. */
#define UNROLLED(index, count) UNROLL for (int(index) = 0; (index) < (count); (index)++)

PORTABLE size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
PORTABLE size_t round_up(size_t value, size_t multiple) { return divide_up(value, multiple) * multiple; }

PORTABLE int count_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

PORTABLE uint32_t float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

PORTABLE float float_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

PORTABLE uint64_t double_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/* Hashes 64 bits with the finaliser of SplitMix64 (Steele, Lea and Flood 2014). */
PORTABLE uint64_t mix_bits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

/* A parameter in both precisions, so that an fp32 kernel converts nothing. */
typedef struct {
  double wide;
  float narrow;
} Number;

PORTABLE Number number(double value) {
  const Number both = {value, (float)value};
  return both;
}
