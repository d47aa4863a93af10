# What a build with a sanitizer links into each of its programs. Any other build has none of it.
sanitize_dep = declare_dependency()

if get_option('b_sanitize') != 'none'
  sanitize_files = files('reports.c')
  sanitize_args = ['-Wl,--undefined=__wrap_setrlimit64', '-Wl,--wrap=setrlimit64']
  sanitize_args += '-Wl,--wrap=pthread_setattr_default_np'
  if get_option('b_sanitize').contains('thread')
    sanitize_files += files('ordering.c')
    foreach line : import('fs').read('ordering.c').split('\n')
      if line.startswith('WRAP(')
        sanitize_args += '-Wl,--wrap=' + line.split(', ')[1]
      endif
    endforeach
  endif
  sanitize_dep = declare_dependency(
    link_with: static_library('sanitize', sanitize_files, dependencies: gio_dep),
    link_args: sanitize_args,
  )
  executable('planted', 'planted.c', dependencies: [gio_dep, sanitize_dep])
endif
