/* Carries out a Plan on any set of fields: it gathers, sends, receives and scatters cells, and copies them within the
 * rank. Work that the caller queues between communicator_start and communicator_finish overlaps the exchange. */
#pragma once
#include "comm/plan.h"
#include "comm/world.h"
#include "lattice/device.h"

typedef struct Communicator Communicator;

/* Creates a communicator for fields with the widths of `fields`. Later calls must pass fields of the same widths, but
 * at any address. Creating and freeing are collective. */
Communicator *communicator_create(Device *device, const World *world, const Plan *plan, const Columns *fields,
                                  int field_count);
void communicator_free(Communicator *communicator);

/* Starts an exchange: gathers the outgoing cells once `stream` has done its earlier work. This and communicator_finish
 * are collective among neighbours. */
void communicator_start(Communicator *communicator, Stream stream, const Columns *fields);
/* Blocks until the messages have arrived, and then queues their scatter on `stream`. */
void communicator_finish(Communicator *communicator, Stream stream, const Columns *fields);
/* Queues the copies that stay within the rank. */
void communicator_copy(Communicator *communicator, Stream stream, const Columns *fields);
/* Does all three, where no work is to overlap the exchange. */
static inline void communicator_exchange(Communicator *communicator, Stream stream, const Columns *fields) {
  communicator_start(communicator, stream, fields);
  communicator_copy(communicator, stream, fields);
  communicator_finish(communicator, stream, fields);
}
/* These two split an exchange in time. The first queues the copies within the rank, and leaves the messages to the
 * second, which can then run beside the next sweep. The second does nothing if no messages are due. */
void communicator_defer(Communicator *communicator, Stream stream, const Columns *fields);
void communicator_complete(Communicator *communicator, Stream stream, const Columns *fields);

/* Whether this rank exchanges anything with another rank. */
bool communicator_is_remote(const Communicator *communicator);
/* Returns the transport actually in use, as --transport names it. It is "host" on the CPU, and "none" on one rank. */
const char *communicator_transport(const Communicator *communicator);
/* Whether messages go through the host because a trial copy between GPUs delivered wrong bytes. */
bool communicator_ipc_is_faulty(const Communicator *communicator);
