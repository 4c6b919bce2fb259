/* Numbers as binary files store them. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_FLOAT } NumberKind;

typedef struct {
  NumberKind kind;
  int bits;
} NumberType;

/* Integers of 1 to 32 bits or 64, and floats of 16, 32 or 64. */
bool number_type_is_known(NumberType type);

/* Those that fill no whole bytes are packed from the highest bit on, in either byte order. */
void numbers_decode(NumberType type, bool is_big_endian, const uint8_t *bytes, size_t count, double *values);
