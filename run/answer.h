/* Tells which of a run's results mean something for its case, and which few are its answer. */
#pragma once
#include "run/simulation.h"

typedef struct {
  const Simulation *simulation;
  Statistics *of;    /* for each result */
  bool *is_telling;  /* for each result: it is more than noise about zero, and suits its surface */
  GArray *headlines; /* guint: the results that answer the case's question, the chief one first */
} Answer;

Answer answer_find(const Simulation *simulation);
void answer_free(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_free)

/* Returns the index of the result OWNER.WHAT, or -1. */
int answer_result(const Answer *answer, const char *owner, const char *what);
/* Whether a result of a case with a phase is still on its way, as the level of a draining tank is. Its mean then says
 * nothing. */
bool answer_is_unsettled(const Answer *answer, guint result);
/* Returns a result's least and greatest value over the whole run. */
typedef struct {
  double least, most;
} Extremes;
Extremes answer_extremes(const Answer *answer, guint result);
/* Whether a body stands in the fluid, so that its force coefficients have a meaning. */
static inline bool body_is_immersed(const Case *c, const Body *body) {
  return body != c->container && !body->image && !c->domain.is_in_part;
}
/* Whether cd and cl mean anything. A building has no usual area, nor has a body that is partly wet, so there the case
 * must give one. */
static inline bool case_has_coefficients(const Case *c) {
  return (!c->atmosphere && !c->needs.phase) || node_given(c->root, "reference.area");
}
/* Whether a result belongs to a body that is not the ground. */
bool result_is_of_building(const Case *c, const char *name);
/* Whether it belongs to the terrain or, under an atmosphere, to a face or the whole flow. Those only follow the gusts.
 */
bool result_is_of_surroundings(const Case *c, const char *name);
/* Returns a result's name in words, such as "Drag coefficient of wing". The caller frees the text. */
char *result_in_words(const char *name);
/* Returns whether a result is one component of a vector or a tensor, and so may well be near 0. */
bool result_is_component(const char *name);
