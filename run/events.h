/* Follows what the case imposes in time, step by step. A pulse between two rows of the history gets rows of its own,
 * and a flow does not count as steady before its last change. */
#pragma once
#include "setup/setup.h"

typedef struct Events Events;

Events *events_create(const Setup *setup);
void events_free(Events *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Events, events_free)

/* Returns the next step after `step` that needs an extra row, or INT64_MAX. It looks no further than the next regular
 * row of the history. */
int64_t events_next_step(Events *events, int64_t step);

/* Returns the step from which everything imposed stays within a share of its range of its value at the end of the run.
 * The share must be the same in every call. */
int64_t events_last_change(Events *events, double share);
