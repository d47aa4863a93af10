library_lib = static_library('ltn-library',
  files(
    'ltn-catalog.c',
    'ltn-chain.c',
    'ltn-closed.c',
    'ltn-closure.c',
    'ltn-definition.c',
    'ltn-export.c',
    'ltn-library.c',
    'ltn-override.c',
    'ltn-packer.c',
    'ltn-unpack.c',
    'ltn-weight.c',
  ),
  link_with: units_lib,
  dependencies: [glsl_dep, media_dep],
)

library_dep = declare_dependency(
  link_with: library_lib,
  include_directories: '.',
  dependencies: model_dep,
)
