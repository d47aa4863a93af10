/* Connections to a process: a worker, ssh or srun. */
#include "ltn-dial.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
  /* Of its standard error, past which writes fail. */
  LOG_BYTES = 64 << 10,
  LAST_LINES = 4,
  END_MILLISECONDS = 2000,
};

const char *ltn_program_path(void) {
  static char *path;
  if (g_once_init_enter(&path)) {
    g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(own ?: "");
    g_autofree char *beside = g_build_filename(folder, "lateen", NULL);
    gboolean found = own && g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE);
    g_once_init_leave(&path, g_strdup(found ? beside : "lateen"));
  }
  return path;
}

/* A live recording ends well at Ctrl-C, for which its worker must outlast that. */
static void ignore_interrupts(gpointer unused) {
  signal(SIGINT, SIG_IGN);
}

static int new_log(void) {
  int fd = memfd_create("lateen-log", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (fd >= 0 && ftruncate(fd, LOG_BYTES) == 0)
    fcntl(fd, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SEAL);
  return fd;
}

LtnConnection *ltn_connection_spawn(GSubprocessLauncher *launcher, const char *const *argv,
                                    GError **error) {
  g_autoptr(LtnConnection) connection = g_new0(LtnConnection, 1);
  int ends[2];
  connection->log = new_log();
  if (connection->log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    ltn_set_error(error, LTN_ERROR_LIMIT, LTN_NOWHERE, "cannot start %s: %s", argv[0],
                  g_strerror(errno));
    return NULL;
  }
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  g_subprocess_launcher_take_stdout_fd(launcher, fcntl(ends[1], F_DUPFD_CLOEXEC, 0));
  g_subprocess_launcher_take_stderr_fd(launcher, fcntl(connection->log, F_DUPFD_CLOEXEC, 0));
  g_subprocess_launcher_set_child_setup(launcher, ignore_interrupts, NULL, NULL);
  g_autoptr(GSocket) socket = g_socket_new_from_fd(ends[0], error);
  connection->process = socket ? g_subprocess_launcher_spawnv(launcher, argv, error) : NULL;
  g_subprocess_launcher_close(launcher);
  if (!connection->process)
    return NULL;
  g_autoptr(GSocketConnection) stream = g_socket_connection_factory_create_connection(socket);
  connection->channel = ltn_channel_new(G_IO_STREAM(stream));
  return g_steal_pointer(&connection);
}

void ltn_connection_free(LtnConnection *connection) {
  g_clear_pointer(&connection->channel, ltn_channel_unref);
  /* A worker ends at this even inside a shader, and srun gives its allocation back. */
  if (connection->process)
    g_subprocess_send_signal(connection->process, SIGTERM);
  g_clear_object(&connection->process);
  g_clear_pointer(&connection->offer, ltn_offer_free);
  if (connection->log > 0)
    close(connection->log);
  g_free(connection);
}

static void append_last_lines(GString *text, int log) {
  g_autofree char *said = g_malloc0(LOG_BYTES + 1);
  if (pread(log, said, LOG_BYTES, 0) <= 0)
    return;
  g_auto(GStrv) lines = g_strsplit(g_strstrip(said), "\n", -1);
  guint count = g_strv_length(lines);
  for (guint i = count - MIN(count, LAST_LINES); i < count; i++) {
    g_autofree char *line = ltn_label_new(g_strstrip(lines[i]));
    g_string_append_printf(text, "%s%s", text->len ? " " : "", line);
  }
}

char *ltn_connection_last_words(LtnConnection *connection) {
  GSubprocess *process = connection->process;
  /* GSubprocess has no timed wait without a main loop. */
  for (int i = 0; i < END_MILLISECONDS && g_subprocess_get_identifier(process); i++)
    g_usleep(1000);
  GString *text = g_string_new(NULL);
  if (!g_subprocess_get_identifier(process) && g_subprocess_get_if_signaled(process))
    g_string_printf(text, "%s.", g_strsignal(g_subprocess_get_term_sig(process)));
  append_last_lines(text, connection->log);
  return g_string_free(text, text->len == 0);
}
