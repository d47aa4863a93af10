test('library', executable('test-library', 'test-library.c',
  c_args: '-DPROGRAMS="@0@"'.format(meson.project_build_root() / 'app'),
  dependencies: [api_dep, epoxy_dep],
))
