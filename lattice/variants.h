/* The variants that are compiled, a translation unit each on each back end. cmake/Variants.cmake has the same list. */
#pragma once
#include "lattice/kernels.h"

#define FOR_EACH_STATE(X, ...)                                                                                         \
  X(__VA_ARGS__, POPULATIONS, FP64)                                                                                    \
  X(__VA_ARGS__, POPULATIONS, FP32) X(__VA_ARGS__, MOMENTS, FP32) X(__VA_ARGS__, MOMENTS, FIXED16)
#define FOR_EACH_VARIANT(X, ...)                                                                                       \
  FOR_EACH_STATE(X, __VA_ARGS__, 9) FOR_EACH_STATE(X, __VA_ARGS__, 19) FOR_EACH_STATE(X, __VA_ARGS__, 27)

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define VARIANT_NAME(prefix) JOIN(prefix, WHORL_VARIANT)

static inline bool variant_is(Variant variant, int directions, StorageKind storage, Precision precision) {
  return variant.directions == directions && (variant.storage == STORAGE_MOMENTS) == (storage == STORAGE_MOMENTS) &&
         variant.precision == precision;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names
#define DECLARE_VARIANT(Table, prefix, q, storage, precision) extern const Table prefix##q##_##storage##_##precision;
#define RETURN_VARIANT(prefix, q, storage, precision)                                                                  \
  if (variant_is(variant, q, STORAGE_##storage, PRECISION_##precision)) return &prefix##q##_##storage##_##precision;

/* Defines name(variant), which returns the table of kernels that the variant's unit has as VARIANT_NAME(prefix). */
#define DEFINE_VARIANT_LOOKUP(name, Table, prefix)                                                                     \
  FOR_EACH_VARIANT(DECLARE_VARIANT, Table, prefix)                                                                     \
  static const Table *name(Variant variant) {                                                                          \
    FOR_EACH_VARIANT(RETURN_VARIANT, prefix)                                                                           \
    return NULL;                                                                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
