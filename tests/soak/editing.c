/* The editor without its window: `editing FLOW` plays the flow of bench/soak.py as the editor does,
 * and edits it without end. Each second it prints how many frames it has shown, and edits made. */
#include "ltn-history.h"
#include "ltn-player.h"
#include "ltn-remote-executor.h"

#include <stdio.h>

enum {
  TICK_MILLISECONDS = 100,
  /* A slider moves at each tick, and something larger happens after so many. */
  TICKS_A_DEED = 5,
  /* For so long, there is also new code between any two deeds, to fill the caches of programs. */
  WARMING_TICKS = 3000,
};

static LtnFlow *flow;
static LtnHistory *history;
static LtnPlayer *player;
static const char *watched = "trails";
static guint frames, edits;

static void apply(LtnEdit *edit) {
  g_autoptr(GError) error = NULL;
  if (!ltn_history_apply(history, edit, NULL, &error))
    g_error("%s", error->message);
}

static void set_text(const char *id, const char *key, const char *member, const char *text) {
  apply(ltn_edit_set(id, key, member, ltn_json_new_string(text)));
}

/* No two rounds have the same code, so no cache can hold it all. */
static void write_code(const char *ending, guint round) {
  g_autofree char *code =
      g_strdup_printf("/*{\"INPUTS\": [{\"NAME\": \"inputImage\", \"TYPE\": \"image\"}]}*/\n"
                      "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) + %u.0e-7%s }",
                      round, ending);
  set_text("code", "source", NULL, code);
}

static void insert_blur(void) {
  LtnNode *blur = ltn_node_new("blur", "gaussian-blur");
  ltn_node_set(blur, "inputs", "in", ltn_json_new_string("code"));
  apply(ltn_edit_add(blur));
  set_text("trails", "inputs", "in", "blur");
}

/* A round ends with all undone, since the history of edits is meant to grow. */
static void do_deed(guint number) {
  static guint codes;
  switch (number % 12) {
  case 0:
  case 4:
  case 8:
    write_code(";", ++codes);
    break;
  case 1:
    insert_blur();
    break;
  case 2:
    ltn_player_compare(player, "camera");
    break;
  case 3:
    write_code(" +;", codes);
    break;
  case 5:
    ltn_player_set_reduction(player, 2);
    break;
  case 6:
    watched = "light";
    break;
  case 7:
    apply(ltn_edit_set("light", "bypass", NULL, ltn_json_new_boolean(TRUE)));
    break;
  case 9:
    watched = "trails";
    ltn_player_compare(player, NULL);
    ltn_player_set_reduction(player, 1);
    break;
  case 10:
    set_text("camera", "params", "device", codes % 4 ? "soak" : "other");
    break;
  default:
    while (ltn_history_can_undo(history))
      ltn_history_undo(history);
  }
}

static gboolean on_tick(gpointer unused) {
  static guint deeds;
  if (++edits % TICKS_A_DEED == 0)
    do_deed(++deeds);
  else if (edits < WARMING_TICKS && edits % TICKS_A_DEED == 2)
    write_code(" * 2.0;", edits);
  else
    apply(ltn_edit_set("light", "params", "stops", ltn_json_new_number(edits % 100 / 100.0)));
  ltn_player_show(player, flow, watched);
  if (edits % (1000 / TICK_MILLISECONDS) == 0 && printf("%u %u\n", frames, edits) > 0)
    fflush(stdout);
  return G_SOURCE_CONTINUE;
}

static void on_frame(void) {
  frames++;
}

static LtnExecutor *new_executor(gboolean background) {
  return ltn_remote_executor_new(NULL,
                                 &(LtnRemoteOptions){.wish.live = TRUE, .background = background});
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  if (!(flow = ltn_flow_load(argv[1], &error)))
    g_error("%s", error->message);
  history = ltn_history_new(flow);
  LtnExecutor *executor = new_executor(FALSE);
  player = ltn_player_new(executor);
  ltn_player_run_on(player, executor, new_executor(FALSE), FALSE);
  ltn_player_sketch_on(player, new_executor(TRUE));
  ltn_player_set_visible(player, (const char *const[]){"camera", "light", "code", "trails", NULL},
                         (LtnSize){64, 48});
  g_signal_connect(player, "frame", on_frame, NULL);
  g_timeout_add(TICK_MILLISECONDS, on_tick, NULL);
  for (;;)
    g_main_context_iteration(NULL, TRUE);
}
