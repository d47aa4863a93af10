/* What the two files that write an instance of a shader share. */
#pragma once

#include "ltn-shader-private.h"

typedef struct {
  LtnCode *code;
  const LtnInstance *instance;
  const LtnModule *module;
  const char *probe; /* If set, the number that stands for the place of the pixel being drawn. */
} LtnWriter;

/* ltn-write.c: appends the host's own text, on the line of @token. */
void ltn_put(LtnWriter *writer, const LtnToken *token, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ltn_put_symbol(LtnWriter *writer, const LtnToken *token, LtnSymbol symbol, guint index);

/* Writes the user's tokens from @at and before @end. */
void ltn_write_range(LtnWriter *writer, const LtnToken *at, const LtnToken *end);

/* What stands for a name, and for RENDERSIZE. */
char *ltn_spell_name(const LtnWriter *writer, const LtnName *name);
char *ltn_spell_pass_size(const LtnInstance *instance);

/* ltn-write-reads.c: how an instance is given an image. One on a grid is a sampler too. */
gboolean ltn_instance_has_value(const LtnInstance *instance, guint image);
gboolean ltn_instance_has_sampler(const LtnInstance *instance, guint image);
gboolean ltn_instance_has_grid(const LtnInstance *instance, guint image);

/* Writes the @call of an LTN_NAME_READ_…, and gives the token after it. */
const LtnToken *ltn_write_read(LtnWriter *writer, const LtnToken *call);

/* While there is a probe, writes it for a mention of the pixel being drawn that starts at @token,
 * and gives the token after that. Otherwise it gives NULL. */
const LtnToken *ltn_write_probed(LtnWriter *writer, const LtnToken *token);

/* Defines the functions that X_AT and its kin are written as. */
void ltn_write_indexers(LtnCode *code);
