/* Finds a model's kernels for a lattice's back end and variant. */
#pragma once
#include "lattice/variants.h"
#include "solver/solver.h"

// NOLINTBEGIN(bugprone-macro-parentheses): Table is a type
#ifdef WHORL_CUDA
#define DEFINE_CUDA_LOOKUP(Table, model) DEFINE_VARIANT_LOOKUP(cuda_kernels, Table, model##_cuda_)
#else
#define DEFINE_CUDA_LOOKUP(Table, model) static const Table *(*const cuda_kernels)(Variant) = cpu_kernels;
#endif

/* Defines kernels_of(lattice), which returns the table that the model's variant.h made with MODEL_KERNELS. */
#define DEFINE_MODEL_KERNELS(Table, model)                                                                             \
  DEFINE_VARIANT_LOOKUP(cpu_kernels, Table, model##_cpu_)                                                              \
  DEFINE_CUDA_LOOKUP(Table, model)                                                                                     \
  static const Table *kernels_of(const Lattice *lattice) {                                                             \
    return (lattice->device->backend->is_host ? cpu_kernels : cuda_kernels)(lattice->grid->numerics.variant);          \
  }
// NOLINTEND(bugprone-macro-parentheses)
