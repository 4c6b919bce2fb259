/* Decodes numbers as binary files store them. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_FLOAT } NumberKind;

typedef struct {
  NumberKind kind;
  int bits;
} NumberType;

/* Whether the type can be decoded: an integer of 1 to 32 or 64 bits, or a float of 16, 32 or 64 bits. */
bool number_type_is_known(NumberType type);

/* Converts `count` stored numbers to doubles. Numbers that do not fill whole bytes are packed from the highest bit
 * down, whatever the byte order. */
void numbers_decode(NumberType type, bool is_big_endian, const uint8_t *bytes, size_t count, double *values);
