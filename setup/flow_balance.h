/* Fluid that cannot reach a pressure boundary must lose as much as it gains. All functions are collective. */
#pragma once
#include "setup/setup.h"

/* For each cell that has links, whether it can reach one; free it. Where an inlet also feeds dead ends, as on the face
 * of a rock, its links into them become a wall. */
bool *balance_find_connected(GridSetup *setup);

/* Refuses a net inflow into the other cells. A slight one comes from the cells' size, and the outflow makes up for it.
 */
bool balance_flows(Setup *setup, bool *const *reaches_outlet_by_grid, Error *error);

/* It has no rise unless the inflow is steady, and has only one absorbing face to leave by. */
Outflow balance_outflow(const Setup *setup);
