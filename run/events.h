/* Follows what the case imposes in time, step by step. A pulse between two rows of the history gets rows of its own,
 * and a flow does not count as steady before its last change. */
#pragma once
#include "setup/setup.h"

typedef struct Events Events;

Events *events_create(const Setup *setup);
void events_free(Events *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Events, events_free)

/* The next step after this one that needs a row, though it is no multiple of the history's interval; or INT64_MAX. It
 * looks no further than the next multiple. */
int64_t events_next_step(Events *events, int64_t step);

/* Whether anything moves by more than a share of its range, from a step to the end of the run. */
bool events_lie_ahead(Events *events, int64_t step, double share);
