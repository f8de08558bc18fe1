/* An answer as a piece of HTML for a notebook or another page that is not cuvet's own. */
#ifndef CUVET_RENDER_FRAGMENT_H
#define CUVET_RENDER_FRAGMENT_H

#include "render/page.h"

/* Of a page that kept its marks, and has no colour. */
const char *html_fragment(const struct page *page, struct arena *arena);

#endif
