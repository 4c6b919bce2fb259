/* Turns PNG pictures into a WebP file, which is a tenth of their size and plays in a browser. */
#pragma once
#include <glib.h>

/* One picture gives a still, and several an animation that repeats. Those that cannot be read, or differ in size from
 * the first, are left out. Returns NULL if none is left. */
GBytes *webp_of_pictures(const GPtrArray *paths);
