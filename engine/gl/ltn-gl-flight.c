/* Fences, each with the node to blame if it is long in coming. */
#include "ltn-gl-flight.h"

typedef struct {
  GLsync fence;
  const LtnVertex *vertex;
} Mark;

struct LtnGlFlight {
  GArray *marks;
};

LtnGlFlight *ltn_gl_flight_new(void) {
  return g_memdup2(&(LtnGlFlight){g_array_new(FALSE, FALSE, sizeof(Mark))}, sizeof(LtnGlFlight));
}

void ltn_gl_flight_mark(LtnGlFlight *flight, const LtnVertex *vertex) {
  Mark mark = {glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), vertex};
  g_array_append_val(flight->marks, mark);
}

gboolean ltn_gl_flight_has_arrived(const LtnGlFlight *flight) {
  guint count = flight->marks->len;
  return count == 0 || glClientWaitSync(g_array_index(flight->marks, Mark, count - 1).fence, 0,
                                        0) != GL_TIMEOUT_EXPIRED;
}

/* A driver may cut a long timeout short. */
static gboolean await(GLsync fence) {
  GLenum result = GL_TIMEOUT_EXPIRED;
  while (result == GL_TIMEOUT_EXPIRED)
    result = glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, G_MAXINT64);
  return result != GL_WAIT_FAILED;
}

gboolean ltn_gl_flight_land(LtnGlFlight *flight, const LtnGlState *state, GError **error) {
  gboolean arrived = TRUE;
  for (guint i = 0; i < flight->marks->len; i++) {
    const Mark *mark = &g_array_index(flight->marks, Mark, i);
    state->announce(mark->vertex, state->data);
    arrived &= await(mark->fence);
    glDeleteSync(mark->fence);
  }
  g_array_unref(flight->marks);
  g_free(flight);
  return arrived ||
         (ltn_gl_check("waiting for a frame", error) &&
          ltn_fail(error, LTN_ERROR_DEVICE, LTN_NOWHERE, "the device did not finish a frame"));
}
