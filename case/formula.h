/* Parses and evaluates formulas, which may use the case's constants and x, y, z and t. */
#pragma once
#include <glib.h>

#include "base/error.h"
#include "base/vec.h"

enum { USES_X = 1, USES_Y = 2, USES_Z = 4, USES_T = 8, USES_SPACE = 7 };

typedef struct {
  const char *name;
  double value;
} Constant;

/* The height of the ground at evenly spaced points that span the domain, in m. */
enum { GROUND_POINTS = 257 };
typedef struct {
  Vec origin, size;
  double *heights; /* x fastest; NULL where the ground is the domain's lowest face */
} GroundMap;

/* Returns a point's height above the ground, in m. */
double ground_map_height(const GroundMap *ground, Vec point);

/* A number or a checked formula, as the case holds it. */
typedef struct {
  const char *text; /* NULL for a plain number */
  double value;
  unsigned uses;           /* the USES_ bits of the variables in the formula */
  const GArray *constants; /* Constant */
  const struct Node *node; /* NULL where the case leaves it out */
  const GroundMap *ground; /* if it is set, the formula's z is the height above this ground */
} Expression;

/* Checks a formula that may use the `allowed` variables. A formula without variables becomes a plain number. `text` and
 * `constants` must outlive the expression. An error's message says what to change; the caller adds the file and the
 * line. */
bool expression_parse(Expression *expression, const char *text, const GArray *constants, unsigned allowed,
                      Error *error);

/* An expression made ready to evaluate. Each thread needs its own. */
typedef struct Formula Formula;

Formula *formula_create(const Expression *expression);
void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)
/* Evaluates the formula at a point in m and a time in s. */
double formula_value(Formula *formula, Vec point, double time);
