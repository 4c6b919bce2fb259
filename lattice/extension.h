/* The symbols of an extension: a shared library that adds a collision or a post-processor. cmake/WhorlExtension.cmake
 * builds one. */
#pragma once
#include "lattice/variants.h"

/* The type of the symbol whorl_extension. `version` stays the first member in every release. */
typedef struct {
  const char *version;
  const char *name, *unit;
  bool is_collision;
} ExtensionFacts;

typedef struct {
  LatticeView view;
  const void *before; /* the post-processor's field before the step, with its halo */
  void *after;        /* where the new field goes */
  /* These are in SI units. `pascals` is the pressure of an excess density of 1. */
  Number spacing, time_step, pascals, origin[3];
} PostArguments;

/* The type of the symbols whorl_extension_BACKEND_VARIANT. A collision has the first two, a post-processor the last. */
typedef struct {
  void (*sweep)(Stream, const StepArguments *);
  void (*update_listed)(Stream, size_t, const StepArguments *);
  void (*post_process)(Stream, size_t cells, const PostArguments *);
} ExtensionKernels;

#define EXTENSION_SYMBOL __attribute__((visibility("default")))
