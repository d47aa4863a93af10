api_map = files('lateen.map')

api_lib = shared_library('lateen',
  files(
    'ltn-api-error.c',
    'ltn-api-flow.c',
    'ltn-api-frame.c',
    'ltn-api-run.c',
    'ltn-exchange.c',
  ),
  dependencies: cluster_dep,
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'lateen.map',
    # Registered types and the GL driver's threads cannot be unloaded.
    '-Wl,-z,nodelete',
  ],
  link_depends: api_map,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

api_dep = declare_dependency(link_with: api_lib, include_directories: '.', dependencies: gio_dep)

install_headers('lateen.h', subdir: 'lateen-0')

# Given the library itself, Meson would list the engine's parts as what a static link needs.
import('pkgconfig').generate(
  name: 'Lateen',
  filebase: 'lateen',
  description: 'Runs flows of GLSL shaders over video, pictures and arrays',
  requires: 'gio-2.0 >= 2.74',
  libraries: ['-L${libdir}', '-llateen'],
  subdirs: 'lateen-0',
)

executable('lateen-example', 'example.c', dependencies: api_dep)
