/* The containers and video codecs that a sink offers, and the choices among them. */
#pragma once

#include "ltn-av.h"
#include "ltn-sink-private.h"

typedef struct {
  const char *name;
  const char *extensions; /* These lists have spaces between their words. */
  const char *schemes;
  const char *muxer;
  const char *codecs;        /* The first is the default. */
  const char *alpha_codec;   /* The default for alpha, or NULL. */
  const char *sounds;        /* The codecs that are copied; NULL for any that the muxer takes. */
  const char *sound_encoder; /* For the others; NULL if it has no sound. */
  gboolean edits;            /* It can hide the part of a track that comes before time 0. */
  gboolean untimed;          /* Its tracks start together and run at even rates. */
  gboolean one_sound;
} LtnContainer;

/* By the URL's scheme, or else by @extension. NULL if there is none. */
const LtnContainer *ltn_container_find(const char *path, const char *extension);

gboolean ltn_words_have(const char *words, const char *word);

/* Sets the format of @sink, and opens an encoder for it. Its size may be padded. */
AVCodecContext *ltn_video_encoder_open(LtnSink *sink, const LtnContainer *container,
                                       AVRational time_base, gboolean global_header,
                                       GError **error);

/* @fed tells whether it has had a frame. */
void ltn_video_encoder_free(AVCodecContext *encoder, gboolean fed);
