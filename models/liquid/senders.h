/* Finds what the cells around a site send, by colliding them again. A GPU's thread collides each for the one population
 * that it needs. The CPU collides them all at once, in vectors. Both have the bits of the flow's own sweep. */
#pragma once
#include "models/liquid/kernels_cells.h"

OPERATOR Hermite collided(const LatticeView *view, uint32_t cell) {
  const Relaxation r = relaxation_at(view, cell, view->features);
  return relax_moments(load_moments(view, cell), &r);
}

#ifdef __CUDACC__
struct Senders {};
OPERATOR void find_senders(const LatticeView *, const Site *, Senders *) {}

/* Returns what comes back against the direction `out` from `source`, mirrored along the axes of `across`. */
OPERATOR scalar sent_back(const LatticeView *view, const Senders *, uint32_t source, int out, int across) {
  const Hermite sender = hermite_mirrored(collided(view, source), across & stencil_axes(Q, out));
  scalar f[Q]; /* the compiler drops the work for all directions but one */
  expand_relaxed(uses_cumulant(view), &sender, f);
  return f[opposite(out)];
}
#else
#include "cpu/moment_kernels.h"

enum { SENDER_GROUPS = (Q + GATHERED_CELLS - 1) / GATHERED_CELLS };
typedef struct {
  scalar sent[SENDER_GROUPS][Q][GATHERED_CELLS];
} Senders;

OPERATOR void find_senders(const LatticeView *view, const Site *s, Senders *senders) {
  uint32_t cells[SENDER_GROUPS * GATHERED_CELLS];
  UNROLLED(i, SENDER_GROUPS * GATHERED_CELLS) cells[i] = i < Q ? neighbour_of(s, i) : s->cell;
  WIDEST(cpu_collide_gathered)(view, cells, SENDER_GROUPS * GATHERED_CELLS, senders->sent);
}

OPERATOR scalar sent_back(const LatticeView *view __attribute__((unused)), const Senders *senders,
                          uint32_t source __attribute__((unused)), int out, int across) {
  const int place = scaled_direction(out, across, 0);
  return senders->sent[place / GATHERED_CELLS][scaled_direction(opposite(out), across, -1)][place % GATHERED_CELLS];
}
#endif
