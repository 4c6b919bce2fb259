/* The points of a sweep: every combination of the values of its keys, with the last key varying fastest. */
#pragma once
#include <glib.h>
#include <jansson.h>

#include "base/error.h"

typedef struct {
  char *key;
  GPtrArray *values; /* each as --set would take it; the array ends with NULL */
  bool is_numeric;
  guint stride; /* the points from one of its values to the next */
} SweptKey;

typedef struct {
  char *name; /* of its folder */
  bool is_small, is_done;
  Error failure;   /* of the run, if it has left no summary */
  json_t *summary; /* its status, answer, warnings and results; NULL until they have been read */
} SweepPoint;

typedef struct {
  GArray *keys; /* SweptKey */
  SweepPoint *points;
  guint count;
  char *folder;
} Sweep;

/* Adds the values of a text such as 1,2,5 or 0:12:2 to a key. */
bool swept_values_read(SweptKey *key, const char *text, Error *error);
/* Reads words of the form KEY=VALUES, which end with NULL. Call sweep_free even if this fails. */
bool sweep_read(Sweep *sweep, char *const *words, Error *error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_free)

static inline const SweptKey *sweep_key(const Sweep *sweep, guint k) {
  return &g_array_index(sweep->keys, SweptKey, k);
}
static inline guint swept_place(const SweptKey *key, guint point) { return point / key->stride % key->values->len; }
static inline const char *swept_value(const SweptKey *key, guint point) {
  return key->values->pdata[swept_place(key, point)];
}

/* Returns a point's values as "alpha=5, Re=100", without the key `left_out`. The caller frees the text. */
char *sweep_describe(const Sweep *sweep, guint point, const SweptKey *left_out, const char *separator);
/* Returns the status in a point's summary, or else "refused", "failed" or "waiting". */
const char *sweep_status(const SweepPoint *point);
