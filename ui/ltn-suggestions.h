/* What the search and the library let the user choose from, and how well each fits a query. */
#pragma once

#include "ltn-commands.h"

typedef enum {
  LTN_SUGGEST_TYPE,    /* A node of the type @key. */
  LTN_SUGGEST_MEDIA,   /* A file to play. */
  LTN_SUGGEST_UNIT,    /* A shader's or a flow's file. */
  LTN_SUGGEST_SHADER,  /* A new shader from the template @key. */
  LTN_SUGGEST_LIBRARY, /* All types, with pictures. */
  LTN_SUGGEST_NODE,    /* The node @key. */
  LTN_SUGGEST_WIRE,    /* A wire from the output @output of @feeder to the input @input of @key. */
  LTN_SUGGEST_UNWIRE,  /* The end of the wire to that input. */
} LtnSuggestionKind;

/* Its strings are its own, and only @key, @feeder and @family may be NULL. */
typedef struct {
  LtnSuggestionKind kind;
  char *key, *feeder;
  guint input, output;
  char *title, *description, *family;
  char *picture; /* The type whose picture stands for it. */
} LtnSuggestion;

/* Each gives a new array of LtnSuggestion. These are the types, and ways to get more, that fit
 * @spot. */
GPtrArray *ltn_suggest_types(LtnDocument *document, LtnSpotKind spot);
GPtrArray *ltn_suggest_nodes(LtnDocument *document);

/* The inputs that @card could feed, and the wires that it has. */
GPtrArray *ltn_suggest_wires(LtnDocument *document, LtnCard *card);
GPtrArray *ltn_suggest_unwires(LtnDocument *document, const LtnCard *card);

/* A new array of those of @suggestions that match @query, the best first. Each word of it may be a
 * part of any text of a suggestion, or some letters of its title, with one slip. */
GPtrArray *ltn_suggestions_match(const GPtrArray *suggestions, const char *query);
