/* The flow that a shader, a chain of units or a flow's file stands for when it is run. A mistake in
 * how a chain is written is a G_OPTION_ERROR. */
#pragma once

#include "ltn-library.h"

/* Puts `UNIT k=v ! UNIT k=v` between a source `in` and a sink `out`; NULL wires the two together.
 * @has_input tells that the source will be given something, from which a generator takes its pace.
 */
LtnFlow *ltn_chain_parse(LtnLibrary *library, const char *text, gboolean has_input, GError **error);

/* The flow at @path. A shader, or a flow that is made to be a node, becomes a chain of one link. */
LtnFlow *ltn_chain_open(LtnLibrary *library, const char *path, gboolean has_input, GError **error);

/* A flow of one node, for the shader at @path. */
LtnFlow *ltn_chain_wrap_shader(const char *path);
