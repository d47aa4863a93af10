/* Reads addresses, and keeps each saved one in a file of its own. */
#include "ltn-address.h"

#include "ltn-secret.h"
#include "ltn-text.h"

#define SERVERS "servers"

static void clear_address(gpointer data) {
  LtnAddress *address = data;
  g_free(address->name);
  g_free(address->shown);
  g_free(address->host);
  g_free(address->user);
  g_free(address->program);
  g_free(address->token);
  g_free(address->fingerprint);
}

LtnAddress *ltn_address_ref(const LtnAddress *address) {
  return g_atomic_rc_box_acquire((LtnAddress *)address);
}

void ltn_address_unref(LtnAddress *address) {
  g_atomic_rc_box_release_full(address, clear_address);
}

static gboolean matches(const char *pattern, const char *text) {
  return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static gboolean read_tls(LtnAddress *address, GUri *uri, GError **error) {
  address->kind = LTN_ADDRESS_TLS;
  address->shown = g_uri_join(0, "lateen", NULL, address->host, address->port, "", NULL, NULL);
  if (!*address->host || address->port <= 0 || !matches("^.+\\z", g_uri_get_userinfo(uri)) ||
      !matches("^/[0-9a-fA-F]{64}\\z", g_uri_get_path(uri)))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "the address is not whole; it is the first line that `lateen serve` prints, "
                    "lateen://TOKEN@HOST:PORT/FINGERPRINT");
  address->token = g_strdup(g_uri_get_userinfo(uri));
  address->fingerprint = g_ascii_strdown(g_uri_get_path(uri) + 1, -1);
  return TRUE;
}

/* The user's ssh settings may put the host and the user into a shell command. */
static gboolean read_ssh(LtnAddress *address, GUri *uri, GError **error) {
  const char *path = g_uri_get_path(uri);
  address->kind = LTN_ADDRESS_SSH;
  address->user = g_strdup(g_uri_get_userinfo(uri));
  if (!matches("^[\\w:][\\w.:%-]*\\z", address->host) ||
      (address->user && !matches("^\\w[\\w.@-]*\\z", address->user)))
    return ltn_fail(
        error, LTN_ERROR_INVALID, LTN_NOWHERE,
        "an ssh address is ssh://[USER@]HOST[:PORT][/PATH/TO/lateen], with no password");
  if (strlen(path) > 1)
    address->program =
        g_str_has_prefix(path, "/~/") ? g_strconcat(".", path + 2, NULL) : g_strdup(path);
  address->shown = g_uri_join(0, "ssh", address->user, address->host, address->port,
                              address->program ? path : "", NULL, NULL);
  return TRUE;
}

static gboolean read_slurm(LtnAddress *address, GUri *uri, GError **error) {
  address->kind = LTN_ADDRESS_SLURM;
  address->shown = g_strconcat("slurm://", address->host, NULL);
  return (matches("^[\\w.,-]*\\z", address->host) && !g_uri_get_userinfo(uri) &&
          address->port < 0 && strlen(g_uri_get_path(uri)) <= 1) ||
         ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE, "a Slurm address is slurm://[PARTITION]");
}

static gboolean read_url(LtnAddress *address, const char *url, GError **error) {
  /* GLib's own errors quote the text. */
  g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
  gboolean plain = uri && g_uri_get_host(uri) && !g_uri_get_query(uri) && !g_uri_get_fragment(uri);
  const char *scheme = plain ? g_uri_get_scheme(uri) : "";
  address->host = plain ? g_strdup(g_uri_get_host(uri)) : NULL;
  address->port = plain ? g_uri_get_port(uri) : -1;
  if (g_str_equal(scheme, "lateen"))
    return read_tls(address, uri, error);
  if (g_str_equal(scheme, "ssh"))
    return read_ssh(address, uri, error);
  if (g_str_equal(scheme, "slurm"))
    return read_slurm(address, uri, error);
  return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                  "a server's address is the lateen://… line that `lateen serve` prints, "
                  "ssh://[USER@]HOST or slurm://[PARTITION]");
}

static LtnAddress *parse(const char *url, const char *name, GError **error) {
  g_autoptr(LtnAddress) address = g_atomic_rc_box_new0(LtnAddress);
  g_autofree char *text = g_strstrip(g_strdup(url));
  if (g_str_equal(text, LTN_LOCAL))
    *address = (LtnAddress){.shown = g_strdup(LTN_LOCAL), .port = -1};
  else if (!read_url(address, text, error))
    return NULL;
  address->name = g_strdup(name ?: address->shown);
  return g_steal_pointer(&address);
}

static LtnAddress *load(const char *folder, const char *name, GError **error) {
  g_autofree char *url = ltn_secret_read(folder, name, error);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  LtnAddress *address = url ? parse(url, name, error) : NULL;
  if (url && !address)
    ltn_error_locate(error, LTN_IN_FILE(path));
  return address;
}

LtnAddress *ltn_address_new(const char *text, GError **error) {
  if (g_str_equal(text, LTN_LOCAL) || !ltn_check_name("server", text, NULL))
    return parse(text, NULL, error);
  g_autofree char *folder = ltn_secret_folder(SERVERS);
  g_autoptr(GPtrArray) names = ltn_secret_list(folder, error);
  if (!names)
    return NULL;
  if (g_ptr_array_find_with_equal_func(names, text, g_str_equal, NULL))
    return load(folder, text, error);
  g_autofree char *hint = ltn_text_suggest(text, names);
  ltn_set_error(error, LTN_ERROR_INVALID, LTN_NOWHERE, "there is no server '%s'%s", text,
                *hint ? hint : "; save one with `lateen servers add NAME ADDRESS`");
  return NULL;
}

GPtrArray *ltn_servers_list(GError **error) {
  g_autofree char *folder = ltn_secret_folder(SERVERS);
  g_autoptr(GPtrArray) names = ltn_secret_list(folder, error);
  g_autoptr(GPtrArray) servers = g_ptr_array_new_with_free_func((GDestroyNotify)ltn_address_unref);
  for (guint i = 0; names && i < names->len; i++) {
    LtnAddress *address = load(folder, names->pdata[i], error);
    if (!address)
      return NULL;
    g_ptr_array_add(servers, address);
  }
  return names ? g_steal_pointer(&servers) : NULL;
}

gboolean ltn_servers_add(const char *name, const char *url, GError **error) {
  if (g_str_equal(name, LTN_LOCAL))
    return ltn_fail(error, LTN_ERROR_INVALID, LTN_NOWHERE,
                    "'" LTN_LOCAL "' always names this machine; choose another name");
  g_autoptr(LtnAddress) address =
      ltn_check_name("server", name, error) ? parse(url, name, error) : NULL;
  g_autofree char *folder = ltn_secret_folder(SERVERS);
  return address && ltn_secret_write(folder, name, url, TRUE, error);
}

gboolean ltn_servers_remove(const char *name, GError **error) {
  g_autofree char *folder = ltn_secret_folder(SERVERS);
  return ltn_secret_remove(folder, "server", name, error);
}
