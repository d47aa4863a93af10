/* `lateen servers`. */
#include "ltn-cli.h"

#include "ltn-connection.h"
#include "ltn-needs.h"

#include <stdio.h>

static const LtnHelp help = {
    "[add NAME ADDRESS | add NAME - | remove NAME]",
    "Shows what each saved server draws with and how busy it is, or saves or forgets one.\n"
    "With -, the address is read from standard input, which keeps its token out of the shell's "
    "history.",
    "  lateen servers add lab -\n"
    "  lateen servers add big ssh://ada@big.example.org\n"
    "  lateen servers\n"
    "  lateen run look.flow -i clip.mp4 -o out.mp4 --server lab",
};

typedef struct {
  const LtnAddress *address;
  GThread *thread;
  GError *error;
} Question;

static gpointer ask(gpointer data) {
  Question *question = data;
  return ltn_connection_ask(question->address, ltn_cli_interrupt(), &question->error);
}

static void print_offer(const LtnOffer *offer) {
  for (guint i = 0; i < offer->devices->len; i++) {
    const LtnOfferDevice *device = ltn_offer_device(offer, i);
    g_autofree char *memory = ltn_memory_to_string(device->memory);
    printf("  %s%s\n    OpenGL %d.%d, %s of memory, up to %d pixels a side\n", device->renderer,
           device->software ? ", which draws on the CPU" : "", device->gl / 10, device->gl % 10,
           memory, device->max_side);
  }
  printf("  %d running, %d waiting; load %.1f on %d cores\n", offer->running, offer->waiting,
         offer->load, offer->cores);
  g_autofree char *tags = g_strjoinv(", ", offer->tags);
  printf("  Lateen %s%s%s%s\n", offer->version, offer->confined ? "" : "; clients are not confined",
         *tags ? "; tags: " : "", tags);
}

/* They are asked at once, so that those which are down cost one wait in all. Asking Slurm would
 * take a node. */
static void show(GError **error) {
  g_autoptr(GPtrArray) servers = ltn_servers_list(error);
  if (!servers)
    return;
  if (servers->len == 0)
    puts("No server is saved. `lateen servers add NAME ADDRESS` saves one.");
  g_autofree Question *questions = g_new0(Question, servers->len + 1);
  ltn_cli_interrupt();
  for (guint i = 0; i < servers->len; i++)
    if ((questions[i].address = servers->pdata[i])->kind != LTN_ADDRESS_SLURM)
      questions[i].thread = g_thread_new("lateen-ask", ask, &questions[i]);
  for (guint i = 0; i < servers->len; i++) {
    g_autoptr(LtnOffer) offer = questions[i].thread ? g_thread_join(questions[i].thread) : NULL;
    g_autoptr(GError) fault = questions[i].error;
    printf("%s  %s\n", questions[i].address->name, questions[i].address->shown);
    if (offer)
      print_offer(offer);
    else
      printf("  %s\n", fault ? fault->message : "Slurm picks a node for each run");
  }
}

static void add(const char *name, const char *address, GError **error) {
  char line[1024] = "";
  if (g_str_equal(address, "-")) {
    if (isatty(STDIN_FILENO))
      fputs("Address: ", stderr);
    address = fgets(line, sizeof line, stdin) ?: "";
  }
  ltn_servers_add(name, address, error);
}

int ltn_command_servers(int argc, char **argv) {
  if (!ltn_cli_parse(&help, (const GOptionEntry[]){G_OPTION_ENTRY_NULL}, NULL, &argc, &argv))
    return LTN_EXIT_WRONG_CALL;
  g_autoptr(LtnProblems) problems = ltn_problems_new();
  g_autoptr(GError) error = NULL;
  if (argc == 1)
    show(&error);
  else if (argc == 4 && g_str_equal(argv[1], "add"))
    add(argv[2], argv[3], &error);
  else if (argc == 3 && g_str_equal(argv[1], "remove"))
    ltn_servers_remove(argv[2], &error);
  else
    return ltn_cli_wrong_call("give `add NAME ADDRESS`, `remove NAME`, or nothing");
  ltn_problems_take(problems, &error);
  return ltn_cli_report(problems);
}
