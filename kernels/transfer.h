/* Gather, scatter and copy, for fields of any type. */
#pragma once
#include "lattice/kernels.h"

typedef struct __attribute__((aligned(16), may_alias)) {
  uint32_t word[4];
} Quad;

OPERATOR void move_bytes(char *to, const char *from, int bytes) {
  if (bytes == 1) *to = *from;
  if (bytes == 2) *(uint16_t *)to = *(const uint16_t *)from;
  if (bytes == 16) *(Quad *)to = *(const Quad *)from;
  for (int word = 0; word < bytes / 4 && bytes != 16; word++) ((uint32_t *)to)[word] = ((const uint32_t *)from)[word];
}

OPERATOR void transfer_item(const TransferArguments *a, size_t item) {
  const size_t in_group = item % TRANSFER_GROUP;
  size_t group_column = (item - in_group) * a->item_bytes;
  for (int f = 0; f < a->field_count; f++) {
    const Columns *field = &a->fields[f];
    const int first = a->component ? a->component[item] : 0, end = a->component ? first + 1 : field->count;
    for (int c = first; c < end; c++) {
      const size_t width = field->width[c], in_buffer = group_column + in_group * width;
      move_bytes(a->to ? field->column[a->to_component ? a->to_component[item] : c] + a->to[item] * width
                       : a->buffer + in_buffer,
                 a->from ? field->column[c] + a->from[item] * width : a->buffer + in_buffer, (int)width);
      group_column += TRANSFER_GROUP * width;
    }
  }
}
PARALLEL_FOR(transfer, TransferArguments, transfer_item)
