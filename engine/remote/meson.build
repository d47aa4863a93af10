remote_sources = files(
  'ltn-address.c',
  'ltn-admission.c',
  'ltn-allowance.c',
  'ltn-channel.c',
  'ltn-codec.c',
  'ltn-confine.c',
  'ltn-connection.c',
  'ltn-courier.c',
  'ltn-fields.c',
  'ltn-guest.c',
  'ltn-hello.c',
  'ltn-host.c',
  'ltn-job-board.c',
  'ltn-job-link.c',
  'ltn-job-order.c',
  'ltn-job-plan.c',
  'ltn-job-record.c',
  'ltn-job-runner.c',
  'ltn-job-server.c',
  'ltn-job-shift.c',
  'ltn-job-steer.c',
  'ltn-job-worker.c',
  'ltn-jobs-list.c',
  'ltn-jobs.c',
  'ltn-keyring.c',
  'ltn-offer.c',
  'ltn-payload.c',
  'ltn-recall.c',
  'ltn-remote-executor.c',
  'ltn-seccomp.c',
  'ltn-secret.c',
  'ltn-server.c',
  'ltn-session.c',
  'ltn-share.c',
  'ltn-spawn.c',
  'ltn-store-files.c',
  'ltn-store-jobs.c',
  'ltn-store.c',
  'ltn-tls.c',
  'ltn-worker.c',
)

remote_args = []
remote_options = []
foreach option, package : {'tls': 'gnutls', 'zstd': 'libzstd', 'seccomp': 'libseccomp'}
  found = dependency(package, required: get_option(option), include_type: 'system')
  remote_args += '-DLTN_HAVE_@0@=@1@'.format(option.to_upper(), found.found() ? 1 : 0)
  remote_options += found
endforeach

unix_dep = dependency('gio-unix-2.0', include_type: 'system')

remote_lib = static_library('ltn-remote', remote_sources,
  c_args: remote_args,
  dependencies: [run_dep, gl_dep, plan_dep, unix_dep, remote_options],
)

remote_dep = declare_dependency(
  link_with: remote_lib,
  include_directories: '.',
  dependencies: [run_dep, gl_dep, unix_dep],
)
