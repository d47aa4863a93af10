plan_lib = static_library('ltn-plan',
  files(
    'ltn-caching.c',
    'ltn-constants.c',
    'ltn-convert.c',
    'ltn-fuse.c',
    'ltn-halo.c',
    'ltn-implied.c',
    'ltn-lower-loops.c',
    'ltn-lower.c',
    'ltn-pass-grid.c',
    'ltn-pass-main.c',
    'ltn-pass-source.c',
    'ltn-pass-text.c',
    'ltn-pass-windows.c',
    'ltn-plan-print.c',
    'ltn-plan.c',
    'ltn-scene.c',
    'ltn-speedups.c',
    'ltn-tiling.c',
  ),
  dependencies: glsl_dep,
)

plan_dep = declare_dependency(
  link_with: plan_lib,
  include_directories: '.',
  dependencies: glsl_dep,
)
