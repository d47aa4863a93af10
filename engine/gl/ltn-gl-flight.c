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

void ltn_gl_flight_land(LtnGlFlight *flight, const LtnGlState *state) {
  for (guint i = 0; i < flight->marks->len; i++) {
    const Mark *mark = &g_array_index(flight->marks, Mark, i);
    state->announce(mark->vertex, state->data);
    glClientWaitSync(mark->fence, GL_SYNC_FLUSH_COMMANDS_BIT, G_MAXINT64);
    glDeleteSync(mark->fence);
  }
  g_array_unref(flight->marks);
  g_free(flight);
}
