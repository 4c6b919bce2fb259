#include "comm/remote_buffer.h"

Lending lending_create(Device *device, const Setup *setup, const Loans *loans, int columns) {
  Lending lending = {.samples.count = columns};
  const size_t width = numerics_scalar_bytes(&setup->numerics), column_bytes = round_up(loans->rows * width, 256);
  char *all = device_allocate(device, MEMORY_DEVICE, lending.bytes = (size_t)columns * column_bytes);
  for (int k = 0; k < lending.samples.count; k++) {
    lending.samples.width[k] = (uint8_t)width;
    lending.samples.column[k] = all ? all + (size_t)k * column_bytes : NULL;
  }
  lending.cells = device_upload_array(device, loans->lent);
  lending.exchange = communicator_create(device, setup->world, &loans->plan, &lending.samples, 1);
  return lending;
}

void lending_free(Lending *lending) { communicator_free(lending->exchange); }

void lending_exchange(Lending *lending, Stream stream) {
  communicator_start(lending->exchange, stream, &lending->samples);
  communicator_finish(lending->exchange, stream, &lending->samples);
}
