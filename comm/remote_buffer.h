/* Loans on the device: a row of scalars for each cell lent or borrowed, and the exchange that moves them. */
#pragma once
#include "comm/communicator.h"
#include "comm/remote_cells.h"

typedef struct {
  Columns packed; /* zero until they are filled */
  size_t bytes;
  const uint32_t *cells;
  Communicator *exchange;
} RemoteBuffer;

/* All three are collective. */
RemoteBuffer remote_buffer_create(Device *device, const World *world, const RemoteCells *remote, int columns,
                                  size_t width);
void remote_buffer_free(RemoteBuffer *buffer);
/* Once the rows of the cells lent are queued. */
void remote_buffer_exchange(RemoteBuffer *buffer, Stream stream);
