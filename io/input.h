/* A user's file as a whole, unpacked if it is gzipped. */
#pragma once
#include <glib.h>

#include "base/error.h"

/* Stops once it has more than `most_bytes`, which the caller then refuses. NULL on an error, whose message names the
 * file. */
GString *input_read(const char *path, size_t most_bytes, Error *error);

/* Turns UTF-16 into UTF-8, and takes a byte-order mark off. False if the result is no text. */
bool input_to_text(GString *contents);
