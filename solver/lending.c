#include "solver/lending.h"

Lending lending_create(Device *device, const Setup *setup, const Loans *loans) {
  Lending lending = {.samples.count = numerics_moments(&setup->numerics)};
  const size_t width = numerics_scalar_bytes(&setup->numerics), column_bytes = round_up(loans->rows * width, 256);
  char *all = device_allocate(device, MEMORY_DEVICE, (size_t)lending.samples.count * column_bytes);
  for (int k = 0; k < lending.samples.count; k++) {
    lending.samples.width[k] = (uint8_t)width;
    lending.samples.column[k] = all ? all + (size_t)k * column_bytes : NULL;
  }
  lending.cells = device_upload(device, loans->lent->data, loans->lent->len * sizeof(uint32_t));
  lending.exchange = communicator_create(device, setup->world, &loans->plan, &lending.samples, 1);
  return lending;
}

void lending_free(Lending *lending) { communicator_free(lending->exchange); }

void lending_exchange(Lending *lending, Stream stream) {
  communicator_start(lending->exchange, stream, &lending->samples);
  communicator_finish(lending->exchange, stream, &lending->samples);
}
