/* Converts numbers to text, and selects a locale in which they have decimal points. */
#pragma once
#include <glib.h>
#include <locale.h>
#include <stdbool.h>

#include "base/vec.h"

/* A number's text. It is returned by value, so that it can be used directly in the arguments of printf. */
typedef struct {
  char text[40];
} NumberText;

/* Returns the shortest text that reads back as the same double. */
NumberText number_text(double value);

typedef struct {
  char text[80];
} PointText;

/* Returns a place in m as "(x, y, z)". It has six digits, or on a map as many as it takes to show centimetres. */
PointText point_text(Vec point, int dimensions);

/* Switches this thread to the "C" locale, so that numbers have decimal points whatever locale the calling program has
 * chosen. Returns the previous locale. */
locale_t text_use_plain_locale(void);

/* Returns whether a regular expression matches somewhere in the bytes of a text. */
static inline bool text_matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}
