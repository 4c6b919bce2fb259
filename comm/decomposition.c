#include "comm/decomposition.h"

static double exchange_cost(const Decomposition *d, const int parts[3]) {
  /* A face across x is scattered all over memory, and one across z is in one piece. */
  static const double effort[3] = {3, 1.05, 1};
  double cost = 0;
  for (int a = 0; a < 3; a++) {
    if (parts[a] == 1) continue;
    if (d->cells[a] / parts[a] < 2) return INFINITY;
    cost += effort[a] * (parts[a] - !d->periodic[a]) * d->cells[(a + 1) % 3] * d->cells[(a + 2) % 3];
  }
  return cost;
}

bool decomposition_choose(Decomposition *decomposition, int ranks) {
  double least = INFINITY;
  for (int x = 1; x <= ranks; x++)
    for (int y = 1; x * y <= ranks; y++) {
      const int parts[3] = {x, y, ranks / (x * y)};
      if (ranks % (x * y) || !(exchange_cost(decomposition, parts) < least)) continue;
      least = exchange_cost(decomposition, parts);
      memcpy(decomposition->parts, parts, sizeof parts);
    }
  return isfinite(least);
}

Block decomposition_block(const Decomposition *d, int rank) {
  Block block = {0};
  for (int a = 0; a < 3; a++) {
    const int64_t part = rank % d->parts[a];
    rank /= d->parts[a];
    block.domain[a] = d->cells[a];
    block.periodic[a] = d->periodic[a];
    block.first[a] = (int)(d->cells[a] * part / d->parts[a]);
    block.size[a] = (int)(d->cells[a] * (part + 1) / d->parts[a]) - block.first[a];
  }
  return block;
}

int decomposition_neighbour(const Decomposition *d, int rank, const int toward[3]) {
  int neighbour = 0, stride = 1;
  for (int a = 0; a < 3; a++) {
    const int part = rank / stride % d->parts[a] + toward[a];
    if (!d->periodic[a] && (part < 0 || part >= d->parts[a])) return -1;
    neighbour += stride * ((part + d->parts[a]) % d->parts[a]);
    stride *= d->parts[a];
  }
  return neighbour;
}
