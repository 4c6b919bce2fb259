#include "io/numbers.h"

#include <math.h>
#include <string.h>

bool number_type_is_known(NumberType type) {
  return type.bits == 64 ||
         (type.kind == NUMBER_FLOAT ? type.bits == 16 || type.bits == 32 : type.bits > 0 && type.bits <= 32);
}

static uint64_t word_at(const uint8_t *bytes, size_t index, size_t bits, bool is_big_endian) {
  uint64_t word = 0;
  if (bits % 8) {
    for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
      word = word << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
    return word;
  }
  const size_t width = bits / 8;
  for (size_t k = 0; k < width; k++) word = word << 8 | bytes[index * width + (is_big_endian ? k : width - 1 - k)];
  return word;
}

/* IEEE 754's half precision has a sign, 5 bits of exponent and 10 of fraction. */
static double float_of(uint64_t word, int bits) {
  if (bits == 16) {
    const int exponent = (int)(word >> 10 & 31), fraction = (int)(word & 1023);
    const double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    const double special = fraction ? NAN : INFINITY;
    return (word >> 15 ? -1 : 1) * (exponent < 31 ? finite : special);
  }
  float single;
  double wide;
  memcpy(&single, &(uint32_t){(uint32_t)word}, sizeof single);
  memcpy(&wide, &word, sizeof wide);
  return bits == 32 ? single : wide;
}

void numbers_decode(NumberType type, bool is_big_endian, const uint8_t *bytes, size_t count, double *values) {
  const uint64_t sign = (uint64_t)1 << (type.bits - 1);
  for (size_t i = 0; i < count; i++) {
    const uint64_t word = type.bits == 8 ? bytes[i] : word_at(bytes, i, (size_t)type.bits, is_big_endian);
    if (type.kind == NUMBER_FLOAT)
      values[i] = float_of(word, type.bits);
    else
      values[i] = type.kind == NUMBER_SIGNED ? (double)(int64_t)((word ^ sign) - sign) : (double)word;
  }
}
