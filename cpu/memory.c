#include "cpu/memory.h"

#include <glib.h>
#include <stdint.h>

/* What follows a label in a file, to the end of its line; NULL if either is missing. */
static char *text_after(const char *path, const char *label) {
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
  return found ? g_strndup(found + strlen(label), strcspn(found + strlen(label), "\n")) : NULL;
}

static size_t bytes_after(const char *path, const char *label, size_t unit) {
  g_autofree char *text = text_after(path, label);
  const size_t count = text ? g_ascii_strtoull(text, NULL, 10) : 0;
  return count ? count * unit : SIZE_MAX;
}

size_t memory_available(void) {
  size_t least = bytes_after("/proc/meminfo", "MemAvailable:", 1024);
  g_autofree char *group = text_after("/proc/self/cgroup", "0::");
  for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
    *end = '\0';
    g_autofree char *path = g_strconcat("/sys/fs/cgroup", group, "/memory.max", NULL);
    const size_t limit = bytes_after(path, "", 1);
    least = MIN(least, limit);
  }
  return least;
}
