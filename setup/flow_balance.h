/* Checks the balance of mass: fluid that cannot reach a pressure boundary must lose as much as it gains. All functions
 * are collective. */
#pragma once
#include "setup/setup.h"

/* Returns whether each cell with links can reach a pressure boundary. The caller frees the array. Where an inlet also
 * feeds dead ends, as on the face of a rock, its links into them become a wall. */
bool *balance_find_connected(GridSetup *grid);

/* Refuses a net flow into or out of the cells that cannot reach a pressure boundary. A slight imbalance comes from the
 * size of the cells, and is removed by scaling the outflow. */
bool balance_flows(Setup *setup, bool *const *reaches_outlet_by_grid, Error *error);

/* Returns the flow that will leave through the absorbing face. Its `rise` is 0 unless the inflow is steady and all
 * outlets are absorbing and lie on one face. */
Outflow balance_outflow(const Setup *setup);

/* Returns the flow that the velocity boundaries drive through the domain at t = 0, in cells of level 0 a step. */
double balance_throughflow(const Setup *setup);
