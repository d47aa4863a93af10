/* The system calls that a worker keeps. Any other fails instead of ending the process, since
 * drivers try things that they can do without. Landlock decides which files the calls reach. */
#include "ltn-confine.h"

#if LTN_HAVE_SECCOMP
#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>

/* By name, since not every architecture has each. */
static const char kept[] =
    /* Memory */
    "brk mmap mmap2 munmap mremap mprotect madvise mincore msync mlock munlock membarrier "
    "memfd_create get_mempolicy mbind "
    /* Descriptors */
    "read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek _llseek close "
    "close_range dup dup2 dup3 fcntl fcntl64 ioctl flock fsync fdatasync ftruncate ftruncate64 "
    "fallocate fadvise64 copy_file_range pipe pipe2 eventfd2 poll ppoll select pselect6 "
    "epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    /* The socket that it was born with */
    "sendto sendmsg recvfrom recvmsg getsockopt getsockname shutdown "
    /* Files */
    "open openat stat lstat fstat stat64 fstat64 fstatat64 newfstatat statx statfs fstatfs access "
    "faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir fchdir umask mkdir mkdirat "
    "rmdir unlink unlinkat rename renameat renameat2 link linkat "
    /* Threads and time */
    "futex futex_time64 rseq set_robust_list set_tid_address sched_yield sched_getaffinity "
    "sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max sched_getattr "
    "getpriority getcpu nanosleep clock_nanosleep clock_gettime clock_gettime64 clock_getres "
    "gettimeofday time rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit "
    "exit_group "
    /* Facts */
    "getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid uname sysinfo "
    "getrusage getrlimit getrandom prctl";

static int keep_calls(scmp_filter_ctx filter) {
  g_auto(GStrv) names = g_strsplit(kept, " ", -1);
  int status = 0;
  for (char **name = names; status == 0 && *name; name++) {
    int call = seccomp_syscall_resolve_name(*name);
    status = call < 0 ? 0 : seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
  }
  /* Threads but no processes. The flags of clone3() cannot be seen, and glibc does without it. */
  status = status
               ?: seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(clone), 1,
                                   SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD));
  status = status ?: seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
  status = status
               ?: seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), 1,
                                   SCMP_A0(SCMP_CMP_EQ, getpid()));
  return status
             ?: seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), 1,
                                 SCMP_A0(SCMP_CMP_EQ, 0));
}

/* What would type into a terminal, or send signals to another process. */
static int refuse_commands(scmp_filter_ctx filter) {
  static const struct {
    int call;
    guint32 command;
  } refused[] = {
      {SCMP_SYS(ioctl), TIOCSTI},   {SCMP_SYS(ioctl), TIOCLINUX}, {SCMP_SYS(ioctl), FIOSETOWN},
      {SCMP_SYS(ioctl), SIOCSPGRP}, {SCMP_SYS(fcntl), F_SETOWN},  {SCMP_SYS(fcntl), F_SETOWN_EX},
  };
  int status = 0;
  for (guint i = 0; status == 0 && i < G_N_ELEMENTS(refused); i++)
    status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused[i].call, 1,
                              SCMP_A1(SCMP_CMP_MASKED_EQ, G_MAXUINT32, refused[i].command));
  return status;
}

static int install(guint32 otherwise, int (*add_rules)(scmp_filter_ctx filter)) {
  scmp_filter_ctx filter = seccomp_init(otherwise);
  int status = filter ? seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) : -ENOMEM;
  status = status ?: add_rules(filter);
  status = status ?: seccomp_load(filter);
  seccomp_release(filter);
  return status;
}

gboolean ltn_confine_calls(GError **error) {
  int status =
      install(SCMP_ACT_ALLOW, refuse_commands) ?: install(SCMP_ACT_ERRNO(EPERM), keep_calls);
  return status == 0 || ltn_fail(error, LTN_ERROR_UNSUPPORTED, LTN_NOWHERE, "seccomp failed: %s",
                                 g_strerror(-status));
}
#else
gboolean ltn_confine_calls(GError **error) {
  return ltn_confine_check(error);
}
#endif
