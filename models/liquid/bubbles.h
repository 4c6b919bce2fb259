/* Gas that the liquid has shut in. Each bubble has one pressure, which follows its volume. Both are collective. */
#pragma once
#include "models/liquid/state.h"

/* Finds the connected regions of gas anew, and gives each the mean pressure that its cells had. */
void bubbles_find(Lattice *lattice);
/* Changes their pressures by what the liquid has taken from them in the last step. */
void bubbles_compress(Lattice *lattice);
/* Copies the pressures to the device. */
void bubbles_upload(Lattice *lattice);
