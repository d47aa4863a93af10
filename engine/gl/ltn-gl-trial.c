/* The trial's flow is 4:2:0 video through arithmetic and two small neighborhoods. */
#include "ltn-gl-trial.h"

#include "ltn-gl-drawing.h"

enum {
  ROUNDS = 4,
  LEAST_FRAMES = 4,
  LEAST_MICROSECONDS = 15000,
};

#define UNIT(body)                                                                                 \
  "\"/*{\\\"INPUTS\\\": [{\\\"NAME\\\": \\\"p\\\", \\\"TYPE\\\": \\\"image\\\"}]}*/\\n"            \
  "#define AT(x, y) IMG_PIXEL(p, gl_FragCoord.xy + vec2(x, y))\\n"                                 \
  "void main() { " body " }\""

#define GRADE                                                                                      \
  UNIT("vec4 c = IMG_THIS_PIXEL(p); c.rgb = pow(c.rgb * 0.8 + 0.1, vec3(0.9));"                    \
       "c.rgb = mix(c.rgb, smoothstep(0.0, 1.0, c.gbr), 0.3); gl_FragColor = c;")
#define SOFTEN UNIT("gl_FragColor = (AT(-1, 0) + AT(1, 0) + AT(0, -1) + AT(0, 1)) * 0.25;")

static const char flow[] =
    "{\"lateen\": 1, \"nodes\": [{\"id\": \"a\", \"type\": \"file-source\"},"
    "{\"id\": \"b\", \"type\": \"file:soften\", \"inputs\": {\"in\": \"a\"}},"
    "{\"id\": \"c\", \"type\": \"file:grade\", \"inputs\": {\"in\": \"b\"}},"
    "{\"id\": \"d\", \"type\": \"file:soften\", \"inputs\": {\"in\": \"c\"}},"
    "{\"id\": \"e\", \"type\": \"file:grade\", \"inputs\": {\"in\": \"d\"}}],"
    "\"files\": {\"grade\": " GRADE ", \"soften\": " SOFTEN "}}";

struct LtnGlTrial {
  double margin;
  LtnScene *scene;
  LtnFrame *inputs[2];
  LtnRequest *request;
  LtnGlPrograms *programs;
  LtnGlBuffers *buffers;
};

typedef struct {
  LtnGlTextures *textures;
  LtnGlDrawing *drawing;
  LtnGlState state;
  double seconds; /* For a frame, at best. */
  LtnReply *picture;
} Side;

static LtnFrame *new_input(const LtnFormat *format, guint seed) {
  LtnFrame *frame = ltn_frame_new(format, NULL);
  for (guint plane = 0; frame && plane < format->channels; plane++)
    for (int y = 0; y < ltn_format_plane_size(format, plane).height; y++)
      for (gsize x = 0; x < ltn_format_row_bytes(format, plane); x++)
        frame->planes[plane][y * frame->strides[plane] + x] = 96 + (x * seed + y * y) % 64;
  return frame;
}

LtnGlTrial *ltn_gl_trial_new(LtnGlContext *context) {
  gboolean software = context->device.software;
  LtnFormat format =
      ltn_format_packed(software ? (LtnSize){512, 288} : (LtnSize){1920, 1080}, 3, 8);
  format.yuv = TRUE;
  format.shift_x = format.shift_y = 1;
  format.matrix = LTN_MATRIX_BT709;
  g_autoptr(GArray) formats = ltn_parcels_new();
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  ltn_parcels_add(formats, "a")->format = format;
  /* The CPU is shared with everything else, so its times are the less certain. */
  LtnGlTrial trial = {software ? 1.3 : 1.1,
                      ltn_scene_new(flow, formats, NULL, problems),
                      {new_input(&format, 3), new_input(&format, 7)},
                      ltn_request_new(LTN_REQUEST_SUBMIT),
                      ltn_gl_programs_new(),
                      ltn_gl_buffers_new(context)};
  g_assert(trial.scene);
  ltn_parcels_add(trial.request->outputs, "e")->format = format;
  return g_memdup2(&trial, sizeof trial);
}

void ltn_gl_trial_free(LtnGlTrial *trial) {
  ltn_gl_buffers_free(trial->buffers);
  ltn_gl_programs_free(trial->programs);
  ltn_request_free(trial->request);
  for (guint i = 0; i < G_N_ELEMENTS(trial->inputs); i++)
    g_clear_pointer(&trial->inputs[i], ltn_frame_unref);
  ltn_scene_free(trial->scene);
  g_free(trial);
}

static void ignore(const LtnVertex *vertex, gpointer data) {
}

/* Draws an even number of frames, and keeps the last. */
static gboolean time_frames(LtnGlTrial *trial, Side *side) {
  struct {
    LtnReply *reply;
    LtnGlFlight *flight;
  } ring[LTN_GL_FLIGHTS] = {0};
  gint64 start = g_get_monotonic_time();
  gboolean ok = TRUE;
  guint started = 0;
  for (guint i = 0; i < started + LTN_GL_FLIGHTS; i++) {
    __auto_type place = &ring[i % LTN_GL_FLIGHTS];
    if (place->flight) {
      ok &= ltn_gl_flight_land(g_steal_pointer(&place->flight), &side->state, NULL);
      g_clear_pointer(&side->picture, ltn_reply_free);
      side->picture = place->reply;
    }
    gboolean enough =
        i >= LEAST_FRAMES && i % 2 == 0 && g_get_monotonic_time() - start >= LEAST_MICROSECONDS;
    if (i > started || enough || !ok)
      continue;
    side->state.frames[0] = trial->inputs[started++ % 2];
    place->reply = ltn_reply_new(LTN_REQUEST_SUBMIT);
    ok = ltn_gl_drawing_start(side->drawing, trial->request, &side->state, place->reply,
                              &place->flight, NULL);
  }
  double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC / started;
  side->seconds = MIN(side->seconds, seconds);
  return ok;
}

/* A driver may compile at the first draw, so that is done here. */
static gboolean start_side(LtnGlTrial *trial, Side *side, const LtnPlanOptions *options) {
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(LtnReply) reply = ltn_reply_new(LTN_REQUEST_SUBMIT);
  *side = (Side){ltn_gl_textures_new(), .seconds = G_MAXDOUBLE};
  side->state =
      (LtnGlState){.frames = g_new0(LtnFrame *, trial->scene->graph->vertices->len),
                   .buffers = options->disabled & LTN_SPEEDUP_OVERLAP ? NULL : trial->buffers,
                   .announce = ignore};
  side->state.frames[0] = trial->inputs[1];
  side->drawing = ltn_gl_drawing_new(trial->scene, trial->request->outputs, options,
                                     trial->programs, side->textures, problems);
  return side->drawing &&
         ltn_gl_drawing_draw(side->drawing, trial->request, &side->state, reply, NULL);
}

static void clear_side(Side *side) {
  g_clear_pointer(&side->picture, ltn_reply_free);
  g_clear_pointer(&side->drawing, ltn_gl_drawing_free);
  g_clear_pointer(&side->textures, ltn_gl_textures_free);
  g_free(side->state.frames);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

static gboolean agree(const LtnReply *first, const LtnReply *second) {
  const LtnFrame *a = ltn_parcels_at(first->outputs, 0)->frame;
  const LtnFrame *b = ltn_parcels_at(second->outputs, 0)->frame;
  for (guint plane = 0; plane < a->format.channels; plane++)
    for (int y = 0; y < ltn_format_plane_size(&a->format, plane).height; y++)
      for (gsize x = 0, row = ltn_format_row_bytes(&a->format, plane); x < row; x++)
        if (abs(a->planes[plane][y * a->strides[plane] + x] -
                b->planes[plane][y * b->strides[plane] + x]) > 1)
          return FALSE;
  return TRUE;
}

gboolean ltn_gl_trial_trusts(LtnGlTrial *trial, const LtnPlanOptions *options,
                             const LtnPlanOptions *plain) {
  g_auto(Side) tried = {0}, known = {0};
  return start_side(trial, &tried, options) && start_side(trial, &known, plain) &&
         time_frames(trial, &tried) && time_frames(trial, &known) &&
         agree(tried.picture, known.picture);
}

gboolean ltn_gl_trial_prefers(LtnGlTrial *trial, const LtnPlanOptions *challenger,
                              const LtnPlanOptions *holder) {
  g_auto(Side) new = {0}, old = {0};
  gboolean ahead = start_side(trial, &new, challenger) && start_side(trial, &old, holder);
  /* One slow round may be chance, and so may one fast one. */
  for (guint round = 0; ahead && round < ROUNDS; round++)
    ahead = time_frames(trial, &new) && time_frames(trial, &old) &&
            (round == 0 || new.seconds * trial->margin < old.seconds);
  return ahead && agree(new.picture, old.picture);
}
