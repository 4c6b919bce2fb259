/* The kernels of the wall function and of its eddy viscosity, as the host sees them. */
#pragma once
#include "lattice/kernels.h"
#include "lattice/moving_walls.h"
#include "models/wall_function/interleaved.h"

/* A turbulent layer follows a sharp turn of up to 15 degrees, and leaves one of 22 (compare Ruck and Makiola 1993).
 * These are their sines. */
#define ATTACHED_TURN 0.259
#define SEPARATED_TURN 0.375

/* The eddy viscosity changes slowly, so it takes one step for this many of the flow's. */
enum { TRANSPORT_STEPS = 4 };

/* How a patch's layer may separate; see separation.h. */
typedef struct {
  float edge_normal[3]; /* of the wall beyond a convex edge */
  float edge_share;     /* 1 if the edge is sharp, and the cell lies wholly below the plane of that wall */
  float round_share;    /* 1 if the layer is thinner than the cells resolve, on the steep back of a body */
  float thickness;      /* its momentum thickness theta, in cells */
} Lee;

/* A patch of a modelled wall, and the point above it at which the flow is matched to the law of the wall. */
typedef struct {
  uint32_t motion;         /* the LinkValue of the wall's own motion */
  uint32_t corners;        /* where the rows of the cells around the point begin in WallArguments.rows, x fastest */
  float fraction[3];       /* of the way from the first of those cells to the last */
  float normal[3];         /* into the fluid */
  float height, roughness; /* the point's height above the wall, and z0, in cells */
  float cell_height, area; /* the height of the patch's own cell, and the area that its links cover */
  float laminar_run;       /* how many cells a laminar layer has run, or 0 if it is turbulent */
  Lee lee;
  uint16_t used; /* a bit for each of the cells around the point that counts; with none, the patch's cell serves */
  uint16_t is_permeable; /* it lies on a face of the domain, which may move across itself */
} MatchingPoint;

/* Links with the area A carry the momentum rho A / 3 + u (u.A) only if their directions are evenly mixed. Otherwise
 * they carry more, by T_abc u_b u_c. The tensor is the sum of 9 w c c c over the links, less its isotropic part. */
typedef struct {
  float twice[3][2]; /* T_abb, for the two axes b that follow a in cyclic order */
  float xyz;
} Anisotropy;

/* The fluid between the staircase of cells and the true wall joins two wall cells by this area. It is a vector that
 * points towards the other cell, and is reversed where the staircase lies within the wall. */
typedef struct {
  uint32_t row; /* the other cell's, in WallArguments.states */
  float area[3];
  Anisotropy anisotropy;
} Aperture;

/* A cell with modelled links. Its apertures lie INTERLEAVED records apart, so that neighbouring cells read theirs
 * together. */
typedef struct {
  uint32_t cell;
  uint32_t first_patch, end_patch, first_aperture, end_aperture;
  uint32_t row;          /* its own, in WallArguments.states */
  uint32_t modelled;     /* a bit for the direction of each modelled link */
  uint32_t is_swept;     /* the flow's step leaves its links out; see Guess.returned */
  float wall[3];         /* the area N of the true wall that it stands for, as a vector out of the fluid */
  float open[3];         /* the sum of its apertures. With N it makes the area A of its links. */
  Anisotropy anisotropy; /* of that sum */
  float along[3][3];     /* projects onto the directions in which the fluid slips */
  float damping;   /* in a corner or a narrow gap, the share of its velocity in other directions that a step takes */
  float height;    /* of its centre above the wall */
  float normal[3]; /* of the wall, or zero in a corner */
  float curvature[3][3]; /* the change of the normal for each cell of distance along the wall */
  float climb[3];        /* the direction along the wall in which its links take mass from a shear, or zero */
  float across[3];       /* C: the slip across the wall for each unit of mass that crosses the staircase */
  float relief; /* 3 C.M C, by which a unit of that mass lowers the wall's density. M is the sum of 6 w c c over the
                   links. */
  /* The inverse of the equations for the density rho of the wall's pressure, and the change e of the links' velocity:
   *   rho + (1 - C.A) (A - N / 2).e + 3 C.M e = ...,   e - M e / 2 + A rho / 6 = ... */
  float solve[4][4];
} WallCell;

/* The members before these are a record's own. It may share the rest with others. */
enum {
  OWN_CELL_BYTES = offsetof(WallCell, modelled),
  OWN_POINT_BYTES = offsetof(MatchingPoint, fraction),
  OWN_APERTURE_BYTES = offsetof(Aperture, area)
};

enum { GUESS_SCALARS = 30 };

/* The columns of `velocities` end with the eddy viscosity. Those of `states` are the excess density of the wall's
 * pressure, the velocity at the level of the wall, that density once mass has crossed the staircase, and that mass. */
typedef struct {
  LatticeView view;
  Records cells, points, apertures; /* WallCell, a MatchingPoint for each patch, and Aperture */
  const uint32_t *rows;
  Columns velocities, states; /* a row for each cell around a matching point, and for each wall cell that is needed */
  const uint32_t *send_list;  /* the cells of this block that fill the first rows of `velocities` */
  const uint32_t *send_walls; /* the indices in `cells` that fill the first rows of `states` */
  const float *law;           /* see operators/wall_law.h */
  const float *distance;      /* see TransportArguments */
  void *next_working;         /* TransportArguments.next, for the law to set in the wall cells, or NULL */
  uint32_t *guesses;          /* interleaved: one for each wall cell */
} WallArguments;

/* Each field has a scalar for each cell. */
typedef struct {
  LatticeView view;
  const float *distance;  /* to the nearest modelled wall; it is negative if the layer there is laminar */
  void *working, *next;   /* the working variable of Spalart and Allmaras */
  Number mixing;          /* at the start and in an inflow, the working variable is this times the distance */
  Number modelled_height; /* if the cells resolve the layers' eddies, N is produced only this near a wall; or 0 */
  bool resumed;           /* a checkpoint has set `working`, so the start only derives the eddy viscosity */
  MovingCells moving;
  Totals *totals;
} TransportArguments;

/* Moves the working variable between two levels. */
typedef struct {
  TransportArguments transport;
  void *packed;
  const uint32_t *send_list;
  const Donor *donors;
  const Target *targets;
  const Restriction *restrictions;
  Number cell_ratio; /* the view's spacing over that of the packed cells */
} EddyGhostArguments;

typedef struct {
  void (*pack_velocities)(Stream, size_t cells, const WallArguments *);
  void (*guess_cells)(Stream, size_t cells, const WallArguments *);
  void (*solve_cells)(Stream, size_t rows, const WallArguments *);
  void (*relieve_cells)(Stream, size_t rows, const WallArguments *);
  void (*correct_cells)(Stream, size_t cells, const WallArguments *);
  /* These four run over block.length items. */
  void (*start)(Stream, size_t, const TransportArguments *);
  void (*transport)(Stream, size_t, const TransportArguments *); /* sets `next` in the cells without links */
  void (*finish)(Stream, size_t, const TransportArguments *);    /* takes `next` over, and sets the eddy viscosity */
  void (*sum_hashes)(Stream, size_t, const TransportArguments *);
  void (*transport_linked)(Stream, size_t cells, const TransportArguments *);
  void (*pack_interface_cells)(Stream, size_t, const EddyGhostArguments *);
  void (*fill_from_donors)(Stream, size_t, const EddyGhostArguments *);
  void (*fill_from_children)(Stream, size_t, const EddyGhostArguments *);
  void (*clear_moving)(Stream, size_t cells, const TransportArguments *); /* sets `next` at a moving wall */
} WallKernels;
