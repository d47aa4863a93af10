/* Gathers the files of an export, and finds each a name that no other has. Private to the library.
 * Each function that adds gives that name, which is the wish where that is free. */
#pragma once

#include "ltn-definition.h"

typedef struct LtnPacker LtnPacker;

/* @cancellable must outlive it. */
LtnPacker *ltn_packer_new(GCancellable *cancellable);
void ltn_packer_free(LtnPacker *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnPacker, ltn_packer_free)

char *ltn_packer_add_text(LtnPacker *packer, const char *wish, const char *text, GError **error);

/* With its includes, vertex shader and imported images, where its own text will look for them. */
char *ltn_packer_add_shader(LtnPacker *packer, const char *wish, const LtnDefinition *shader,
                            GError **error);

/* A file or a sequence. One that cannot be found is LTN_ERROR_IO. */
char *ltn_packer_add_media(LtnPacker *packer, const char *path, GError **error);

/* Keeps the export from replacing @path. */
void ltn_packer_note_input(LtnPacker *packer, const char *path);

/* Reads the media, gives all to @flow, and saves that. */
gboolean ltn_packer_write(LtnPacker *packer, LtnFlow *flow, const char *path, GError **error);
