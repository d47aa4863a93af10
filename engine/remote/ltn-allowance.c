/* A table of counts, by user. */
#include "ltn-allowance.h"

struct LtnAllowance {
  gsize most, taken;
};

static GMutex lock;

LtnAllowance *ltn_allowance_of(const char *user, gsize most_bytes) {
  static GHashTable *by_user;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  by_user = by_user ?: g_hash_table_new(g_str_hash, g_str_equal);
  if (!g_hash_table_contains(by_user, user))
    g_hash_table_insert(by_user, g_strdup(user),
                        g_memdup2(&(LtnAllowance){most_bytes}, sizeof(LtnAllowance)));
  return g_hash_table_lookup(by_user, user);
}

gboolean ltn_allowance_take(LtnAllowance *allowance, gsize bytes, GError **error) {
  if (!allowance)
    return TRUE;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (bytes > allowance->most - allowance->taken)
    return ltn_fail(error, LTN_ERROR_LIMIT, LTN_NOWHERE,
                    "the frames of all your streams would pass the %zu MiB that the server holds "
                    "for one user; run fewer at once",
                    allowance->most >> 20);
  allowance->taken += bytes;
  return TRUE;
}

void ltn_allowance_give_back(LtnAllowance *allowance, gsize bytes) {
  if (!allowance)
    return;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  allowance->taken -= bytes;
}
