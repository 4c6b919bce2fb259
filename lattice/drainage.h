/* The kernels of creeping flow through pores, of one fluid or of two, on one back end. The stencil is D3Q19, and the
 * specimen's ends lie across z. kernels/drainage.h has the method. */
#pragma once
#include "lattice/kernels.h"

enum { PORE_DIRECTIONS = 19, PORE_REST = PORE_DIRECTIONS / 2 };

/* The bits of an entry in the table of neighbours. */
#define PORE_INDEX 0x3fffffffU
#define PORE_BOUNCES 0x40000000U  /* a wall cuts the link, and the index is the pore's own */
#define PORE_MIRRORED 0x80000000U /* the link leaves by an end, into the mirror image of the pore with that index */

enum { WETTING, NONWETTING, FLUIDS };
#define SEGREGATION 0.8f /* beta of the recolouring; an interface is 2 / beta cells wide */

/* Each array is a number of columns, `stride` apart. A column has the rank's own pores, and then its halo. */
typedef struct {
  size_t stride;
  const uint32_t *neighbours;    /* a column for each direction but the one at rest */
  float *populations, *collided; /* minus their weights; a step reads the first and writes the second */
  float even_rate, odd_rate;     /* of TRT */
  float acceleration;            /* of one fluid, along z */
  Totals *totals;
  /* The rest is for two fluids. */
  float *colours, *moved_colours; /* each fluid's density, before and after the step */
  float *share;                   /* of the non-wetting fluid */
  float *gradient;                /* of that share: the unit vector, and the length */
  float *fluxes;                  /* a vector for each fluid, over the square of D3Q7's speed of sound */
  const float *wall_area;         /* in the cell */
  float tension, cosine;          /* the surface tension, and the cosine of the contact angle */
  float capillary_pressure;       /* between the two reservoirs */
  float exchange_rate;            /* with the reservoirs; at 0 the specimen is closed */
  size_t inlet_pores;             /* so many of the first pores stay full of the non-wetting fluid */
} DrainageArguments;

typedef void (*DrainageKernel)(Stream, size_t pores, const DrainageArguments *);
typedef struct {
  DrainageKernel step_one_fluid, sum_velocity;
  DrainageKernel find_gradient, step_two_fluids, move_colours;
} DrainageKernels;

/* The second exists only in a build with the CUDA toolkit. */
extern const DrainageKernels cpu_drainage, cuda_drainage;
