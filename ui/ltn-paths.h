/* Keeps the paths in a flow true when the flow moves to another folder. Folders are absolute.
 * Where @to is NULL, paths are made absolute, and so hold anywhere. */
#pragma once

#include "ltn-graph.h"

/* The folder that holds the file @path, with its links followed. */
char *ltn_path_folder(const char *path);

/* The folder that holds the file @path, to be shown, with ~ for the user's own. */
char *ltn_path_folder_for_people(const char *path);

/* Whether @path names a file by way of a folder: it is not absolute, empty, "-", a URL or
 * embedded. */
gboolean ltn_path_is_relative(const char *path);

/* @path as it would be written in the folder @to, if it is written in @from. */
char *ltn_path_rebase(const char *path, const char *from, const char *to);

/* @path, made relative if it is absolute and lies within @folder. */
char *ltn_path_shorten(const char *path, const char *folder);

/* The "type" that names the shader or flow at @path. */
char *ltn_path_to_type(const char *path);

/* The shader @text, which is written in @from, with its includes and imports rebased for @to. */
char *ltn_paths_move_shader(const char *text, const char *from, const char *to);

/* A copy of the graph's flow, which is written in @from, for the folder @to. Every path is rebased
 * and shortened. */
LtnFlow *ltn_paths_move_flow(const LtnGraph *graph, const char *from, const char *to);

/* The same for a @flow that is not bound, from its own folder. What is wrong with it is added to
 * @problems, which may be NULL. */
LtnFlow *ltn_flow_carry(const LtnFlow *flow, const char *to, LtnProblems *problems);
