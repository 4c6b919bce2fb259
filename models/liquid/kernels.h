/* The kernels of a free surface, as the host sees them, in lattice units. The method is the volume of fluid of Körner
 * and others (2005). The flow's own sweep takes the tiles that hold much liquid, and `stream` all other wet cells. */
#pragma once
#include "lattice/kernels.h"
#include "lattice/wet_cells.h"

/* The high bits of a cell's kind: what it is about to become. The first two also change the cells around it. */
enum {
  WILL_FILL = 1 << 2,
  WILL_EMPTY = 2 << 2,
  WILL_OPEN = 3 << 2, /* it becomes a cell of the interface, since gas or liquid has reached it through a boundary */
  WILL_BE_COVERED = 4 << 2,
  WILL_BE_FRESH = 5 << 2,
  CHANGE_BITS = 7 << 2
};

/* The other bits of a cell's role. */
enum {
  ROLE_IN_TILE = 2, /* the sweep covers it */
  ROLE_BORDER = 4,  /* it touches the halo */
  ROLE_OPENING = 8, /* it has a link to an inlet or an outlet */
  ROLE_LINKED = 32, /* it has links; unlike the mask, this holds in the halo too */
  ROLE_VENT = 16    /* it has a link to a pressure boundary */
};

/* What a link of RULE_WALL meets. */
typedef enum { WALL_STICKS, WALL_MODELLED, WALL_OPEN } WallKind;

/* A modelled wall along the cells' faces is a mirror with friction. `across` is then as in Link, and otherwise 0. */
typedef struct {
  uint8_t kind : 2, across : 3;
} LinkWall;

/* The walls of a cell that has links. */
typedef struct {
  float normal[2][3]; /* into the fluid. The second is at a right angle to the first, or zero away from a corner. */
  float distance;     /* of the first */
  float roughness;
  bool is_stepped; /* the walls do not just lie along the cell's faces */
} CellWalls;

/* Gas cells that follow each other along x. */
typedef struct {
  uint32_t row; /* among all of the domain */
  uint32_t low, high;
  uint16_t bubble;
  uint16_t is_vented;
} GasRun;

/* Mass that belongs to no cell is summed in this many places, so that threads seldom wait for each other. */
enum { SPARE_SLOTS = 256, SEGMENT = 32 };
#define MASS_UNIT 4294967296.0

typedef struct {
  LatticeView view;
  Columns other; /* the other copy of the moments: the next in `stream`, and the previous after it */
  WetCells wet;
  float *fill, *mass; /* the share of a cell that is liquid; and for the interface, that times the density */
  /* Before `stream`, the excess density of the surface tension. After it, what a cell gives to each neighbour. */
  float *share;
  float *columns[3]; /* with tension: the sum of the fills of a cell and its two neighbours along each axis */
  uint32_t *claims;  /* not 0 for the cells in `changing`. `convert` puts their new kind here, plus 1. */
  uint8_t *sweep_mask;
  const uint32_t *listed;
  uint32_t *changing, *changing_count;
  uint32_t threads; /* the items of `convert` and `commit`, each of which takes every so many changing cells */
  const LinkWall *link_walls; /* for each link */
  const CellWalls *walls;     /* for each cell that has links */
  const float *law;           /* see operators/wall_law.h; NULL if no wall is modelled */
  uint64_t *spare;            /* see SPARE_SLOTS, in MASS_UNIT */
  uint64_t *bubble_shrinkage;
  float tension, contact_cosine, contact_sine;
  float first_gravity[3];
  int up_axis, up_side;                 /* against gravity at the start; the side is 0 without gravity */
  float kept_at_surface, kept_at_steps; /* the shares of their stress that those cells keep in a step */
  bool has_bubbles, record;
  bool settles; /* the surface and all boundaries stand still */
  float factor; /* `damp`: what is left of the velocity. `regroup`: the mass that each cell of the interface gains. */
  /* Tiles are SEGMENT cells long. */
  int tile_size[3], tile_counts[3];
  uint64_t *tile_cells; /* for each tile: its liquid cells in the low half, and those of the interface in the high */
  const uint8_t *tile_is_swept;
  GasRun *runs;
  uint32_t most_runs;
  Totals *totals;
} LiquidArguments;

/* The entries of the totals of `sum_surplus`. */
enum { SURPLUS_MASS, SURPLUS_HASH };

/* `cells` stands for all places of the block's columns. */
typedef struct {
  /* One step: */
  void (*find_columns)(Stream, size_t listed, const LiquidArguments *);
  void (*find_tension)(Stream, size_t listed, const LiquidArguments *);
  void (*stream)(Stream, size_t listed, const LiquidArguments *);
  void (*record_dry_links)(Stream, size_t linked_cells, const LiquidArguments *);
  void (*claim)(Stream, size_t listed, const LiquidArguments *);
  void (*convert)(Stream, size_t listed, const LiquidArguments *);
  void (*commit)(Stream, size_t listed, const LiquidArguments *);
  /* Now and then: */
  void (*count)(Stream, size_t segments, const LiquidArguments *);
  void (*regroup)(Stream, size_t cells, const LiquidArguments *);
  void (*list_runs)(Stream, size_t rows, const LiquidArguments *);
  void (*paint_runs)(Stream, size_t runs, const LiquidArguments *);
  void (*sum_surplus)(Stream, size_t cells, const LiquidArguments *);
  /* The start: */
  void (*classify)(Stream, size_t cells, const LiquidArguments *);
  void (*damp)(Stream, size_t cells, const LiquidArguments *);
  void (*keep_pressure)(Stream, size_t cells, const LiquidArguments *);
  void (*add_pressure)(Stream, size_t cells, const LiquidArguments *);
  void (*clear_gas)(Stream, size_t cells, const LiquidArguments *);
} LiquidKernels;
