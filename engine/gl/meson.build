epoxy_dep = dependency('epoxy', include_type: 'system')

gl_lib = static_library('ltn-gl',
  files(
    'ltn-gl-buffers.c',
    'ltn-gl-context.c',
    'ltn-gl-draw.c',
    'ltn-gl-drawing.c',
    'ltn-gl-executor.c',
    'ltn-gl-flight.c',
    'ltn-gl-fold.c',
    'ltn-gl-memo.c',
    'ltn-gl-programs.c',
    'ltn-gl-textures.c',
    'ltn-gl-tiles.c',
    'ltn-gl-trial.c',
    'ltn-gl-tuning.c',
  ),
  dependencies: [plan_dep, epoxy_dep, dependency('dl')],
)

gl_dep = declare_dependency(
  link_with: gl_lib,
  include_directories: '.',
  dependencies: model_dep,
)
