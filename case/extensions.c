#include "case/extensions.h"

#include <dlfcn.h>
#include <glib.h>

#include "operators/registry.h"

const char *collision_names[COLLISION_added + MAX_EXTENSIONS + 1] = {FOR_EACH_COLLISION(COLLISION_NAME)};
static Extension loaded[MAX_EXTENSIONS + 1];

const Extension *extension_find(const char *name) {
  for (const Extension *each = loaded; each->facts; each++)
    if (!g_ascii_strcasecmp(each->facts->name, name)) return each;
  return NULL;
}

bool extension_load(const char *path, Error *error) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  void *library = dlopen(absolute, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return error_set(error, STATUS_BAD_INPUT, "%s; name a library that WhorlExtension.cmake built", dlerror());
  const ExtensionFacts *facts = dlsym(library, "whorl_extension");
  if (!facts)
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is no extension; build it with whorl_add_collision or whorl_add_post_processor", path);
  if (!g_str_equal(facts->version, WHORL_BUILD))
    return error_set(error, STATUS_BAD_INPUT, "%s was built for Whorl %s, and this is %s; build it again", path,
                     facts->version, WHORL_BUILD);
  const Extension *twin = extension_find(facts->name);
  if (twin && twin->library == library) return true;
  if (twin || g_strv_contains(collision_names, facts->name))
    return error_set(error, STATUS_BAD_INPUT, "%s: the name `%s` is taken; build it under another", path, facts->name);
  size_t count = 0;
  while (loaded[count].facts) count++;
  if (count == MAX_EXTENSIONS)
    return error_set(error, STATUS_BAD_INPUT, "%s: 32 extensions are the most; load fewer", path);
  loaded[count] = (Extension){facts, library};
  if (facts->is_collision) collision_names[g_strv_length((char **)collision_names)] = facts->name;
  return true;
}

const ExtensionKernels *extension_kernels(const Extension *extension, const char *backend, Variant variant,
                                          Error *error) {
  static const char *const precisions[] = {
      [PRECISION_FP64] = "FP64", [PRECISION_FP32] = "FP32", [PRECISION_FIXED16] = "FIXED16"};
  g_autofree char *symbol =
      g_strdup_printf("whorl_extension_%s_%d_%s_%s", backend, variant.directions,
                      variant.storage == STORAGE_MOMENTS ? "MOMENTS" : "POPULATIONS", precisions[variant.precision]);
  const ExtensionKernels *kernels = dlsym(extension->library, symbol);
  if (!kernels)
    error_set(error, STATUS_BAD_INPUT,
              "the extension `%s` was not built for D%dQ%d on %s; build it with that in STENCILS%s",
              extension->facts->name, stencil_dimensions(variant.directions), variant.directions, backend,
              g_str_equal(backend, "cuda") ? " where nvcc is installed, or use --backend cpu" : "");
  return kernels;
}
