/* Error reporting. Library code never prints or exits: it fills an Error and returns false. */
#pragma once
#include <stdbool.h>

/* Each status is also an exit status of the program. */
typedef enum {
  STATUS_OK = 0,
  STATUS_INVALID = 1,
  STATUS_BAD_INPUT = 2,
  STATUS_DIVERGED = 3,
  STATUS_RESOURCES = 4
} Status;

typedef struct {
  Status status;
  char message[1024];
} Error;

/* Records a failure unless one is already recorded, since later ones usually follow from it. Always returns false. */
bool error_set(Error *error, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

static inline bool error_ok(const Error *error) { return error->status == STATUS_OK; }
