#include "io/compass.h"

#include <glib.h>
#include <math.h>

double compass_degrees(const char *word) {
  static const char *const points[] = {"n", "nne", "ne", "ene", "e", "ese", "se", "sse",
                                       "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"};
  static const char *const shorter[][2] = {{"north", "n"}, {"east", "e"}, {"south", "s"}, {"west", "w"}, {" ", ""}};
  g_autoptr(GString) letters = g_string_ascii_down(g_string_new(word));
  if (g_ascii_isalpha(*word)) g_strdelimit(letters->str, "-", ' ');
  for (size_t i = 0; i < G_N_ELEMENTS(shorter); i++) g_string_replace(letters, shorter[i][0], shorter[i][1], 0);
  for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
    if (g_str_equal(letters->str, points[i])) return 22.5 * (double)i;
  return NAN;
}
