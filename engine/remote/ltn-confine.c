/* Resource limits, privileges, the environment and Landlock. */
#include "ltn-confine.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Newer than the oldest headers that Lateen builds with. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
#define SCOPE_SOCKETS_AND_SIGNALS 3ULL

#define READING (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ON_FILES (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE)
#define WRITING                                                                                    \
  (READING | ON_FILES | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR |                \
   LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR | ACCESS_REFER)

enum {
  MOST_DESCRIPTORS = 4096,
};

/* Drivers load libraries late, and look their devices up in /sys and /proc. */
static const char *const system_files[] = {
    "/lib*",
    "/usr/lib*",
    "/usr/local/lib*",
    "/usr/local/nvidia",
    "/opt/{amdgpu,rocm}*",
    "/{nix,gnu}/store",
    "/run/opengl-driver",
    "/usr/{,local/}share/{glvnd,egl,drirc.d,libdrm,nvidia,vulkan,zoneinfo}",
    "/etc/{ld.so.cache,glvnd,egl,drirc,nvidia,vulkan,localtime}",
    "/sys/{devices,bus/pci,class/drm,dev/char}",
    "/sys/module/nvidia*",
    "/proc/{self,cpuinfo,meminfo,devices,modules,driver/nvidia}",
    "/proc/sys/vm/{mmap_min_addr,overcommit_memory}",
    "/proc/sys/dev/{i915,xe}",
    "/dev/urandom",
    NULL,
};

static const char *const devices[] = {"/dev/{dri,kfd,dxg,null,zero}", "/dev/nvidia*", NULL};

/* These hold paths, between colons, of what the driver is to load. */
static const char *const path_variables[] = {"LD_LIBRARY_PATH", "LIBGL_DRIVERS_PATH",
                                             "__EGL_VENDOR_LIBRARY_DIRS",
                                             "__EGL_VENDOR_LIBRARY_FILENAMES", NULL};

GSubprocessLauncher *ltn_confine_launcher(GSubprocessFlags flags) {
  GSubprocessLauncher *launcher = g_subprocess_launcher_new(flags);
  g_auto(GStrv) names = g_listenv();
  g_autoptr(GRegex) needed =
      g_regex_new("^(LD_LIBRARY_PATH$|TZ$|LANG$|LC_|G_(DEBUG|SLICE)$|DRI_PRIME$|FONTCONFIG_|"
                  "SLURM_(JOB|STEP)_GPUS$|(LATEEN|LIBGL|EGL|__EGL|__GL|__NV|MESA|GALLIUM|LP|CUDA|"
                  "NVIDIA|ROCR|VK)_)",
                  G_REGEX_RAW, 0, NULL);
  for (char **name = names; *name; name++)
    if (!g_regex_match(needed, *name, 0, NULL))
      g_subprocess_launcher_unsetenv(launcher, *name);
  g_subprocess_launcher_setenv(launcher, "XDG_CACHE_HOME", "/dev/null", TRUE);
  g_subprocess_launcher_setenv(launcher, "MESA_SHADER_CACHE_DISABLE", "true", TRUE);
  g_subprocess_launcher_setenv(launcher, "__GL_SHADER_DISK_CACHE", "0", TRUE);
  return launcher;
}

static gboolean refuse(const char *what, GError **error) {
  return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "%s: %s", what, g_strerror(errno));
}

static long landlock_version(void) {
  return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

gboolean ltn_confine_check(GError **error) {
  if (!LTN_HAVE_SECCOMP)
    return ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE,
                    "this build lacks the option 'seccomp'");
  return (landlock_version() > 0 || refuse("the kernel offers no Landlock", error)) &&
         (prctl(PR_GET_SECCOMP) >= 0 || refuse("the kernel offers no seccomp", error));
}

typedef struct {
  int fd;
  guint64 handled;
} Rules;

static void allow(const Rules *rules, const char *path, guint64 access) {
  struct landlock_path_beneath_attr rule = {.parent_fd = open(path, O_PATH | O_CLOEXEC)};
  struct stat file;
  if (rule.parent_fd < 0)
    return;
  gboolean is_folder = fstat(rule.parent_fd, &file) == 0 && S_ISDIR(file.st_mode);
  rule.allowed_access = access & rules->handled & (is_folder ? ~0ULL : ON_FILES);
  syscall(SYS_landlock_add_rule, rules->fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  /* The kernel forgets a rule on a file of /proc that nothing holds open. */
  if (!g_str_has_prefix(path, "/proc/"))
    close(rule.parent_fd);
}

static void allow_all(const Rules *rules, const char *const *paths, guint64 access) {
  for (; paths && *paths; paths++)
    allow(rules, *paths, access);
}

static void allow_patterns(const Rules *rules, const char *const *patterns, guint64 access) {
  for (; *patterns; patterns++) {
    glob_t found = {0};
    if (glob(*patterns, GLOB_BRACE, NULL, &found) == 0)
      allow_all(rules, (const char *const *)found.gl_pathv, access);
    globfree(&found);
  }
}

/* A copy that is not installed brings its own libraries, which load more from beside them. */
static int allow_neighbors(struct dl_phdr_info *library, size_t size, void *rules) {
  g_autofree char *folder = g_path_get_dirname(library->dlpi_name);
  if (g_path_is_absolute(folder))
    allow(rules, folder, READING);
  return 0;
}

static void allow_system(Rules *rules) {
  allow_patterns(rules, system_files, READING);
  allow_patterns(rules, devices, LANDLOCK_ACCESS_FS_READ_DIR | ON_FILES);
  dl_iterate_phdr(allow_neighbors, rules);
  for (const char *const *name = path_variables; *name; name++) {
    g_auto(GStrv) paths = g_strsplit(g_getenv(*name) ?: "", ":", -1);
    allow_all(rules, (const char *const *)paths, READING);
  }
}

static gboolean restrict_files(const LtnConfinement *confinement, GError **error) {
  long version = landlock_version();
  /* Versions 2 and 3 each added a right, and 6 the scopes. */
  struct {
    guint64 files, network, scopes;
  } handled = {(ACCESS_REFER << (CLAMP(version, 1, 3) - 1)) - 1, 0,
               version >= 6 ? SCOPE_SOCKETS_AND_SIGNALS : 0};
  Rules rules = {(int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0),
                 handled.files};
  if (rules.fd < 0)
    return refuse("the kernel offers no Landlock", error);
  allow_system(&rules);
  allow_all(&rules, confinement->readable, READING);
  allow_all(&rules, confinement->writable, WRITING);
  gboolean ok =
      syscall(SYS_landlock_restrict_self, rules.fd, 0) == 0 || refuse("Landlock failed", error);
  close(rules.fd);
  return ok;
}

static gboolean limit(int resource, rlim_t most) {
  struct rlimit old;
  if (getrlimit(resource, &old) != 0)
    return FALSE;
  most = MIN(most, old.rlim_max);
  return setrlimit(resource, &(struct rlimit){most, most}) == 0;
}

static gboolean drop_privileges(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0;
}

/* Not RLIMIT_AS, since drivers map far more than they use. */
gboolean ltn_confine_files(const LtnConfinement *confinement, GError **error) {
  if (!limit(RLIMIT_CORE, 0) || !limit(RLIMIT_NOFILE, MOST_DESCRIPTORS) ||
      !limit(RLIMIT_DATA, (rlim_t)confinement->memory ?: RLIM_INFINITY) ||
      !limit(RLIMIT_FSIZE, (rlim_t)confinement->file_bytes ?: RLIM_INFINITY))
    return refuse("resource limits cannot be set", error);
  return (drop_privileges() || refuse("privileges cannot be given up", error)) &&
         restrict_files(confinement, error);
}
