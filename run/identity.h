/* A case's identity: the settings that a saved state depends on, which may not change when a run is resumed. */
#pragma once
#include <jansson.h>

#include "case/case.h"

/* Returns a regular expression for the dotted keys that may change on resuming. The caller frees it. */
char *settings_free_on_resuming(const Case *c);

/* Returns the values of all other settings as text, by dotted key. A constant formula is replaced by its number, and a
 * file by its checksum. */
json_t *case_identity(const Case *c);

/* Fails at the first setting that differs from a saved identity. Numerics that the case leaves open become the saved
 * ones. Call it after the computed defaults have been noted in the case. */
bool case_match_identity(Case *c, const json_t *saved, Error *error);

/* Returns every setting by its dotted key, as a pair: its value as in case_identity, and whether the user gave it. */
json_t *case_settings(const Case *c);
/* Returns the key of a setting that differs, that the user gave in either case, and that does not match the pattern
 * `ignored`; or NULL. A setting that Whorl chose in both does not make the cases different. The caller frees the
 * key. */
char *settings_difference(const json_t *then, const json_t *now, const char *ignored);
/* Marks the settings that match the pattern as chosen by Whorl, except those that the user gave in `but`, which may be
 * NULL. */
void settings_mark_default(json_t *settings, const char *pattern, const json_t *but);

/* Returns a hash of the case and its files. It ignores the choices that follow the hardware: the storage and its
 * buffers. */
uint64_t case_fingerprint(const Case *c);
