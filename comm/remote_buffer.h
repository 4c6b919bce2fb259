/* The device buffer of a RemoteCells plan, and the exchange that fills it. The buffer has a row of scalars for each
 * cell that this rank sends, and then one for each cell that it receives. */
#pragma once
#include "comm/communicator.h"
#include "comm/remote_cells.h"

typedef struct {
  Columns packed;        /* the rows, which are zero until they are filled */
  size_t bytes;          /* of all columns together, which lie in one allocation */
  const uint32_t *cells; /* the send list, on the device */
  Communicator *exchange;
} RemoteBuffer;

/* `width` is the size of a scalar in bytes. The device owns the buffer's memory. All three functions are collective. */
RemoteBuffer remote_buffer_create(Device *device, const World *world, const RemoteCells *remote, int columns,
                                  size_t width);
void remote_buffer_free(RemoteBuffer *buffer);
/* Sends and receives the rows. First queue the kernel that packs the send list on the same stream. */
void remote_buffer_exchange(RemoteBuffer *buffer, Stream stream);
