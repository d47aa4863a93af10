/* A closed flow that is ready to be planned: its shaders are parsed, and the size of every wire is
 * known from the formats of its sources. */
#pragma once

#include "ltn-executor.h"
#include "ltn-graph.h"
#include "ltn-limits.h"
#include "ltn-shader.h"

enum {
  /* The deepest samples that a half float holds. */
  LTN_HALF_FLOAT_BITS = 10,
};

/* What is known of one vertex. */
typedef struct {
  const LtnShader *shader; /* NULL unless it is one. */
  LtnFormat format;        /* Of a source's frames. */
  LtnWire wire;            /* Of its first output, or of a sink's input. */
  gboolean deep;           /* It descends from an array, or a source of more than 10 bits. */
  gboolean guessed;        /* It descends from a source whose format was not given. */
  gboolean still;          /* A source that is not expected to have a second frame. */
  LtnFrame *constant;      /* Of an array constant. */
  guint channels[LTN_MAX_UNIT_OUTPUTS];
  /* The source whose last block, if it is only partly filled, leaves this wire so too. */
  const LtnVertex *filler;
} LtnFacts;

typedef struct {
  LtnFlow *flow;
  LtnGraph *graph;
  LtnFacts *facts;     /* By vertex index. */
  GHashTable *shaders; /* By type. */
} LtnScene;

/* @formats are parcels for the sources; one without is taken as RGBA of the flow's size. Shaders
 * whose files are the same in @previous, which may be NULL, are not parsed again. Gives NULL if it
 * adds to @problems. */
LtnScene *ltn_scene_new(const char *closed_text, const GArray *formats, const LtnScene *previous,
                        LtnProblems *problems);
void ltn_scene_free(LtnScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnScene, ltn_scene_free)

typedef struct {
  const LtnVertex *vertex; /* Whose settings differ from before, or NULL. */
  gboolean resized;        /* A size may have changed, which outdates any plan. */
} LtnSceneChange;

/* Sets a parameter of a node that is no source or sink, or changes nothing. */
gboolean ltn_scene_set(LtnScene *scene, const char *node, const char *param, const char *json,
                       LtnSceneChange *change, GError **error);

/* @link, or if that is an output of a repeat, what gives it in each round. */
LtnLink ltn_scene_follow(LtnLink link);

/* The wire of any output. */
LtnWire ltn_scene_wire(const LtnScene *scene, LtnLink link);

/* Adds a parcel with the wire of each node. */
void ltn_scene_add_wires(const LtnScene *scene, GArray *parcels);

/* What a carry is given after each round. */
LtnLink ltn_scene_fed_back(const LtnVertex *carry);

/* The length of each input of @vertex, as in LtnFormat, in a new array. */
int *ltn_scene_input_lengths(const LtnScene *scene, const LtnVertex *vertex);

/* The size of each input of @vertex, in a new array; @unwired where it has no wire. */
LtnSize *ltn_scene_input_sizes(const LtnScene *scene, const LtnVertex *vertex, LtnSize unwired);

/* How many elements come before the padding in the last @block of a source, on a wire of @size and
 * @length that has its rows. 0 if there is no padding. */
int ltn_scene_filled(const LtnFormat *block, LtnSize size, int length);

/* Whether a source's colors are converted on their way to its wire. */
gboolean ltn_scene_converts_color(const LtnScene *scene, const LtnVertex *source);

/* Whether @vertex is a 4:2:0 source of @size that leaves to its outputs how chroma is enlarged. */
gboolean ltn_scene_has_automatic_chroma(const LtnScene *scene, const LtnVertex *vertex,
                                        LtnSize size);

/* The size of those whose chroma is nearest for an output of @vertex in @format, or 0x0. */
LtnSize ltn_scene_chroma_variant(const LtnScene *scene, const LtnVertex *vertex,
                                 const LtnFormat *format);

LtnPlace ltn_scene_place(const LtnScene *scene, const LtnVertex *vertex);
