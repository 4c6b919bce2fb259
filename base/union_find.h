#pragma once
#include <stdint.h>

/* The root of an item in a forest where a root is its own parent. It halves the path on the way. */
static inline uint32_t find_root(uint32_t *parent, uint32_t item) {
  while (parent[item] != item) item = parent[item] = parent[parent[item]];
  return item;
}
