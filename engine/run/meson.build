run_lib = static_library('ltn-run',
  files(
    'ltn-batch.c',
    'ltn-ears.c',
    'ltn-feed.c',
    'ltn-inspect.c',
    'ltn-past.c',
    'ltn-piece-join.c',
    'ltn-piece-outputs.c',
    'ltn-piece.c',
    'ltn-player.c',
    'ltn-preview.c',
    'ltn-render.c',
    'ltn-setup.c',
    'ltn-stand-in.c',
  ),
  dependencies: [library_dep, media_dep, plan_dep],
)

run_dep = declare_dependency(
  link_with: run_lib,
  include_directories: '.',
  dependencies: [library_dep, media_dep],
)
