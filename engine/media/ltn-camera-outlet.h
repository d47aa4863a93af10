/* Where a camera-sink's frames go. A kind is a struct that starts with an LtnOutlet. It never waits
 * for whoever watches: a watcher that lags loses frames. */
#pragma once

#include "ltn-camera-frame.h"

typedef struct LtnOutlet LtnOutlet;

struct LtnOutlet {
  gboolean (*send)(LtnOutlet *outlet, const LtnFrame *frame, GError **error);
  void (*free)(LtnOutlet *outlet);
};

/* @repacker is an exporter, and outlives the outlet. */
LtnOutlet *ltn_pipewire_outlet_new(const char *name, LtnRepacker *repacker, GError **error);
LtnOutlet *ltn_loopback_outlet_new(const char *path, LtnRepacker *repacker, GError **error);
