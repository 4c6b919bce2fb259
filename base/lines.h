/* Lists of messages, such as warnings, that own their text. */
#pragma once
#include <glib.h>

static inline GPtrArray *lines_create(void) { return g_ptr_array_new_with_free_func(g_free); }
#define add_line(lines, ...) g_ptr_array_add(lines, g_strdup_printf(__VA_ARGS__))
