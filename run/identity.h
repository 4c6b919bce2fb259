/* What a saved state depends on: the settings that may not change when a run is resumed. */
#pragma once
#include <jansson.h>

#include "case/case.h"

/* A regular expression of the dotted keys that may change. Free it. */
char *settings_free_on_resuming(const Case *c);

/* Their values as text, by dotted key. Formulas of constants stand as their numbers, and files as their checksums. */
json_t *case_identity(const Case *c);

/* Fails at the first setting that differs from a saved identity. Numerics that the case leaves open become the saved
 * ones. The defaults that are worked out must have been noted. */
bool case_match_identity(Case *c, const json_t *saved, Error *error);

/* Every setting by its dotted key: its value as above, and whether the user gave it. */
json_t *case_settings(const Case *c);
/* The key of one that was given in either and differs, unless it matches the pattern; or NULL. What Whorl chose in both
 * does not make a case different. */
char *settings_difference(const json_t *then, const json_t *now, const char *ignored);
/* Counts those that match as Whorl's choice, except the ones that were given in `but`, which may be NULL. */
void settings_disown(json_t *settings, const char *pattern, const json_t *but);

/* Equal for two cases, and their files, that differ in nothing but the choices that follow the hardware. */
uint64_t case_fingerprint(const Case *c);
