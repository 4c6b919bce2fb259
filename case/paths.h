/* The files that a case names. */
#pragma once

/* The path of a file that `case_file` names, which may be spelt as on Windows. Free it. */
char *path_from_case(const char *case_file, const char *name);
