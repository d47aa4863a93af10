/* Builds small flows for the tests of the planner, the executor and the player. */
#pragma once

#include "ltn-closure.h"

/* A node with up to two inputs wired. @second goes to the port "other", or a delay's "initial". */
LtnNode *add_node(LtnFlow *flow, const char *id, const char *type, const char *first,
                  const char *second);

/* A unit with the images inputImage and other, and the float k, whose main() is @body. In it `A`
 * and `B` stand for the two images' own pixels. @header is more keys, each followed by a comma. */
LtnNode *add_shader(LtnFlow *flow, const char *id, const char *header, const char *body,
                    const char *first, const char *second);

void set_key(LtnNode *node, const char *key, const char *member, const char *json);

/* The text of the closed flow. The flow must have no problem. */
char *close_flow(const LtnFlow *flow);

void expect_no_problems(const LtnProblems *problems);
