/* Loans on the device: a row of scalars for each cell lent or borrowed, and the exchange that moves them. */
#pragma once
#include "comm/communicator.h"
#include "setup/setup.h"

typedef struct {
  Columns packed; /* zero until they are filled */
  size_t bytes;
  const uint32_t *cells;
  Communicator *exchange;
} RemoteBuffer;

/* All three are collective. */
RemoteBuffer remote_buffer_create(Device *device, const Setup *setup, const RemoteCells *remote, int columns);
void remote_buffer_free(RemoteBuffer *buffer);
/* Once the rows of the cells lent are queued. */
void remote_buffer_exchange(RemoteBuffer *buffer, Stream stream);
