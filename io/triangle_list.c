#include "io/triangle_list.h"

uint32_t stl_solid_named(Stl *stl, GHashTable *known, char *name) {
  void *index;
  if (g_hash_table_lookup_extended(known, name, NULL, &index)) {
    g_free(name);
    return GPOINTER_TO_UINT(index);
  }
  g_hash_table_insert(known, name, GUINT_TO_POINTER(stl->names->len));
  g_ptr_array_add(stl->names, name);
  return stl->names->len - 1;
}

void stl_free(Stl *stl) {
  g_array_unref(stl->corners);
  g_array_unref(stl->solid_of);
  g_ptr_array_unref(stl->names);
}
