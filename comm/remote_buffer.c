#include "comm/remote_buffer.h"

RemoteBuffer remote_buffer_create(Device *device, const World *world, const RemoteCells *remote, int columns,
                                  size_t width) {
  RemoteBuffer buffer = {.packed.count = columns};
  const size_t column_bytes = round_up(remote->rows * width, 256);
  buffer.bytes = (size_t)columns * column_bytes;
  char *all = device_allocate(device, MEMORY_DEVICE, buffer.bytes);
  for (int k = 0; k < buffer.packed.count; k++) {
    buffer.packed.width[k] = (uint8_t)width;
    buffer.packed.column[k] = all ? all + (size_t)k * column_bytes : NULL;
  }
  buffer.cells = device_upload_array(device, remote->send_list);
  buffer.exchange = communicator_create(device, world, &remote->plan, &buffer.packed, 1);
  return buffer;
}

void remote_buffer_free(RemoteBuffer *buffer) { communicator_free(buffer->exchange); }

void remote_buffer_exchange(RemoteBuffer *buffer, Stream stream) {
  communicator_start(buffer->exchange, stream, &buffer->packed);
  communicator_finish(buffer->exchange, stream, &buffer->packed);
}
