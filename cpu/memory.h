/* How much memory this machine would give, before the kernel starts to kill. */
#pragma once
#include <stddef.h>

/* What is free or reclaimable, within the limits of the control groups that a scheduler or a container sets. */
size_t memory_available(void);
/* The first line of this file in each control group that holds the process. Free it with g_strfreev. */
char **control_group_limits(const char *file);
