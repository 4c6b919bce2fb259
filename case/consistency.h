#pragma once
#include "case/case.h"

/* Checks what no key can check on its own, and fills in the defaults that depend on other keys. */
bool case_make_consistent(Case *c, Error *error);
