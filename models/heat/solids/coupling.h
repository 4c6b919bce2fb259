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
/* Returns the temperature in K of a surface that no fluid touches: the mean over its contacts. */
double conduction_contact_temperature(const Solver *solver, const Surface *surface);
