/* Writes an HTML page that needs no other file. */
#pragma once
#include <glib.h>

#include "base/error.h"

/* Returns the beginning of a page, up to its heading. A page that `reloads` asks the browser to read it again. */
GString *page_begin(const char *title, bool reloads);
/* Ends the page, saves it as report.html in the folder, and frees it. */
bool page_save(GString *page, const char *folder, Error *error);

/* Adds text between two pieces of markup. The text is escaped, since the user may have written it. */
void page_text(GString *page, const char *before, const char *text, const char *after);
/* Adds the lines as the items of a list, unless there are none. `opening` ends with the list's tag. */
void page_list(GString *page, const char *opening, const GPtrArray *lines);
/* Adds a cell of a table, which is empty unless the number is finite. */
void page_number(GString *page, double value, int digits);
void page_image(GString *page, const char *caption, const char *type, const void *data, size_t bytes);

/* Returns "value ± error", with as many digits as the error leaves meaningful. The caller frees the text. */
char *text_with_error(double value, double error);
