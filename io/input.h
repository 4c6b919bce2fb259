/* Reads a user's file whole, and unpacks it if it is gzipped. */
#pragma once
#include <glib.h>

#include "base/error.h"

/* Returns the contents, which the caller frees, or NULL with a message that names the file. Reading stops once there
 * are more than `most_bytes`, so the caller must check the length. */
GString *input_read(const char *path, size_t most_bytes, Error *error);

/* Converts UTF-16 to UTF-8, and removes a byte-order mark. Returns false if the contents are not text. */
bool input_to_text(GString *contents);
