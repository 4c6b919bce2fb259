#include "cpu/memory.h"

#include <glib.h>
#include <stdint.h>

/* Returns the rest of the line that follows a label in a file, or NULL if either is missing. The caller frees it. */
static char *text_after(const char *path, const char *label) {
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
  return found ? g_strndup(found + strlen(label), strcspn(found + strlen(label), "\n")) : NULL;
}

/* Parses a count of `unit` bytes. Missing text, zero and "max" all mean no limit. */
static size_t bytes_of(const char *text, size_t unit) {
  const size_t count = text ? g_ascii_strtoull(text, NULL, 10) : 0;
  return count ? count * unit : SIZE_MAX;
}

char **control_group_limits(const char *file) {
  g_autoptr(GStrvBuilder) limits = g_strv_builder_new();
  g_autofree char *group = text_after("/proc/self/cgroup", "0::");
  for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
    *end = '\0';
    g_autofree char *path = g_strconcat("/sys/fs/cgroup", group, "/", file, NULL), *limit = text_after(path, "");
    if (limit) g_strv_builder_add(limits, limit);
  }
  return g_strv_builder_end(limits);
}

size_t memory_available(void) {
  g_autofree char *kilobytes = text_after("/proc/meminfo", "MemAvailable:");
  size_t least = bytes_of(kilobytes, 1024);
  g_auto(GStrv) limits = control_group_limits("memory.max");
  for (char **limit = limits; *limit; limit++) least = MIN(least, bytes_of(*limit, 1));
  return least;
}
