/* Loans on the device: a row of scalars for each cell lent or borrowed, and the exchange that moves them. */
#pragma once
#include "comm/communicator.h"
#include "setup/setup.h"

typedef struct {
  Columns samples; /* zero until they are filled */
  size_t bytes;
  const uint32_t *cells;
  Communicator *exchange;
} Lending;

/* All three are collective. */
Lending lending_create(Device *device, const Setup *setup, const Loans *loans, int columns);
void lending_free(Lending *lending);
/* Once the rows of the cells lent are queued. */
void lending_exchange(Lending *lending, Stream stream);
