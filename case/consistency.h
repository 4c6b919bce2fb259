/* The checks and defaults that involve more than one key. */
#pragma once
#include "case/case.h"

/* Checks what no key can check on its own, and fills in the defaults that depend on other keys. */
bool case_make_consistent(Case *c, Error *error);

/* Refuses a box whose corners are the wrong way round. Other shapes pass. */
bool case_check_shape(const Case *c, const Body *body, Error *error);
/* The part of that for pictures. It also sets Case.view. */
bool case_check_pictures(Case *c, Error *error);
