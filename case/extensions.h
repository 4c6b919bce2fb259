/* The extensions (collisions and post-processors) that this process has loaded. They stay loaded until it ends. */
#pragma once
#include "base/error.h"
#include "lattice/extension.h"

typedef struct {
  const ExtensionFacts *facts;
  void *library; /* the handle from dlopen */
} Extension;

enum { MAX_EXTENSIONS = 32 };

/* The names of the built-in collisions, followed by the loaded ones. The list ends with NULL. */
extern const char *collision_names[];

/* Loads an extension's shared library. Loading the same file again changes nothing. */
bool extension_load(const char *path, Error *error);
/* Returns the loaded extension of that name, in any letter case, or NULL if there is none. */
const Extension *extension_find(const char *name);
/* Returns an extension's kernels for a back end and a variant. If it was not built for them, sets the error and returns
 * NULL. */
const ExtensionKernels *extension_kernels(const Extension *extension, const char *backend, Variant variant,
                                          Error *error);
