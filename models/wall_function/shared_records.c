#include "models/wall_function/shared_records.h"

#include <xxhash.h>

SplitRecords split_records_create(const GArray *records, size_t own_bytes) {
  const size_t bytes = g_array_get_element_size((GArray *)records), shared_bytes = bytes - own_bytes;
  const SplitRecords split = {g_array_new(false, false, (guint)(own_bytes + sizeof(uint32_t))),
                              g_array_new(false, false, (guint)shared_bytes)};
  g_autoptr(GHashTable) index_of = g_hash_table_new(NULL, NULL); /* by the hash of the shared part: its index, plus 1 */
  g_array_set_size(split.own, records->len);
  for (size_t i = 0; i < records->len; i++) {
    const char *record = records->data + i * bytes, *rest = record + own_bytes;
    void *key = GSIZE_TO_POINTER(XXH3_64bits(rest, shared_bytes));
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(index_of, key)) - 1;
    if (index == UINT32_MAX || memcmp(split.shared->data + index * shared_bytes, rest, shared_bytes) != 0) {
      index = split.shared->len;
      g_array_append_vals(split.shared, rest, 1);
      g_hash_table_insert(index_of, key, GUINT_TO_POINTER(index + 1));
    }
    char *own = split.own->data + i * (own_bytes + sizeof index);
    memcpy(own, record, own_bytes);
    memcpy(own + own_bytes, &index, sizeof index);
  }
  g_debug("%u records share %u shapes", split.own->len, split.shared->len);
  return split;
}

void split_records_free(SplitRecords *split) {
  g_clear_pointer(&split->own, g_array_unref);
  g_clear_pointer(&split->shared, g_array_unref);
}

static const uint32_t *upload_interleaved(Device *device, GArray *records) {
  const size_t size = g_array_get_element_size(records), bytes = interleaved_bytes(records->len, size);
  g_autofree uint32_t *words = device->dry ? NULL : g_malloc0(bytes);
  for (guint i = 0; i < records->len && words; i++) interleaved_store(words, i, records->data + i * size, size);
  return device_upload(device, words, bytes);
}

Records split_records_upload(Device *device, const SplitRecords *split) {
  return (Records){upload_interleaved(device, split->own), upload_interleaved(device, split->shared)};
}
