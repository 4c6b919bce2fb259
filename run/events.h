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

/* Returns whether anything imposed changes by more than a share of its range, between `step` and the end of the run. */
bool events_lie_ahead(Events *events, int64_t step, double share);
