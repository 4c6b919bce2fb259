/* Joins the conducting bodies to the fluid. Every function is collective. */
#pragma once
#include "analysis/result_writer.h"
#include "models/heat/state.h"

void conduction_create(Lattice *lattice);
void conduction_free(Lattice *lattice);
void conduction_start(Lattice *lattice, bool resumed);
/* Lets the solids follow the fluid, if that is due. */
void conduction_step(Lattice *root);
void conduction_serialise(Lattice *lattice, Archive *archive);
/* Writes the temperatures and the balance of a body, and returns true, if it conducts. */
bool conduction_put(ResultWriter *writer, const Body *body);
