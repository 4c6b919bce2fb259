/* Carries out a plan on any set of fields: gather, send, receive, scatter, and direct copies within the rank.
 * Between `start` and `finish` the caller queues other work, which the exchange then overlaps. */
#pragma once
#include "comm/plan.h"
#include "comm/world.h"
#include "lattice/device.h"

typedef struct Communicator Communicator;

/* `fields` gives the widths of the fields that it will move; later calls pass the same ones, wherever they then lie.
 * Creating and freeing are collective. */
Communicator *communicator_create(Device *device, const World *world, const Plan *plan, const Columns *fields,
                                  int field_count);
void communicator_free(Communicator *communicator);

/* Gathers once `stream` has done its earlier work. Collective among neighbours, as is `finish`. */
void communicator_start(Communicator *communicator, Stream stream, const Columns *fields);
/* Waits for the messages on the host, and queues their scatter. */
void communicator_finish(Communicator *communicator, Stream stream, const Columns *fields);
/* Queues the copies that stay within the rank. */
void communicator_copy(Communicator *communicator, Stream stream, const Columns *fields);

bool communicator_is_remote(const Communicator *communicator);
/* The way that its messages really take, as --transport names it; "host" on the CPU, and "none" on one rank. */
const char *communicator_transport(const Communicator *communicator);
/* Whether it goes through the host because a trial copy between cards brought wrong bytes. */
bool communicator_ipc_is_faulty(const Communicator *communicator);
