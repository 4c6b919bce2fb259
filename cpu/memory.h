/* Finds how much memory this process can use before the operating system kills it. */
#pragma once
#include <stddef.h>

/* Returns the free or reclaimable bytes, within the control groups' limits that a scheduler or a container sets. */
size_t memory_available(void);
/* Returns the first line of `file` in each control group that holds the process. Free the list with g_strfreev. */
char **control_group_limits(const char *file);
