/* Gather, scatter and copy, for fields of any type. In the buffer each item's columns lie side by side. */
#pragma once
#include "lattice/kernels.h"

OPERATOR void move_bytes(char *to, const char *from, int bytes) {
  if (bytes == 2) *(uint16_t *)to = *(const uint16_t *)from;
  for (int word = 0; word < bytes / 4; word++) ((uint32_t *)to)[word] = ((const uint32_t *)from)[word];
}

OPERATOR void transfer_item(const TransferArguments *a, size_t item) {
  size_t in_buffer = item * a->item_bytes;
  for (int f = 0; f < a->field_count; f++) {
    const Columns *field = &a->fields[f];
    const int first = a->component ? a->component[item] : 0, end = a->component ? first + 1 : field->count;
    for (int c = first; c < end; c++) {
      const size_t width = field->width[c];
      move_bytes(a->to ? field->column[c] + a->to[item] * width : a->buffer + in_buffer,
                 a->from ? field->column[c] + a->from[item] * width : a->buffer + in_buffer, (int)width);
      in_buffer += round_up(width, 4);
    }
  }
}
PARALLEL_FOR(transfer, TransferArguments, transfer_item)
