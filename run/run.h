/* Takes a case from its set-up to its last file. Every function is collective. */
#pragma once
#include "run/simulation.h"

/* Sets the case up on the host and plans its memory, without touching the device. The case must outlive it. */
Simulation *simulation_create(Case *c, const World *world, Hardware hardware, RunOptions options, Error *error);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* Allocates on the device and sets the initial flow or loads the checkpoint. */
bool simulation_start(Simulation *simulation, Error *error);
/* Starts, steps to the end, and writes every file. Divergence is an error, after the summary and the report are
 * written. */
bool simulation_run(Simulation *simulation, Error *error);
/* Instead of a run: writes the summary and the geometry. */
bool simulation_check(Simulation *simulation, Error *error);

/* Warns if cells have left the range of 16 bits. simulation_run calls this itself. */
void simulation_note_clipping(Simulation *simulation);
