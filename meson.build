project('lateen', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="lateen"',
  '-DLTN_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # Callbacks take what their caller gives, and structs rely on zero for what is left out.
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
json_dep = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')
math_dep = cc.find_library('m', required: false)

subdir('tests/sanitize')

# Each folder is a library that sees only the headers of its own dependencies.
subdir('engine/model')
subdir('engine/glsl')
subdir('engine/plan')
subdir('engine/gl')
subdir('engine/media')
subdir('shaders')
subdir('engine/library')
subdir('engine/run')
subdir('engine/remote')
subdir('engine/cluster')
subdir('engine/api')
subdir('ui')
subdir('po')
subdir('app')
subdir('data')
subdir('docs')
subdir('tests/editor/places')
if get_option('tests')
  subdir('tests')
endif
