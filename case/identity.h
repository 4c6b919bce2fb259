/* What a saved state depends on: the settings that may not change when a run is resumed. */
#pragma once
#include <jansson.h>

#include "case/case.h"

/* Their values as text, by dotted key. Formulas of constants stand as their numbers, and files as their checksums. */
json_t *case_identity(const Case *c);

/* Fails at the first setting that differs from a saved identity. Numerics that the case leaves open become the saved
 * ones. The defaults that are worked out must have been noted. */
bool case_match_identity(Case *c, const json_t *saved, Error *error);

/* Equal for two cases, and their files, that differ in nothing but the choices that follow the hardware. */
uint64_t case_fingerprint(const Case *c);
