#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, Status status, const char *format, ...) {
  if (!error_ok(error)) return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  error->status = status;
  return false;
}
