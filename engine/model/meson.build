model_lib = static_library('ltn-model',
  files(
    'ltn-builtins.c',
    'ltn-edit.c',
    'ltn-error.c',
    'ltn-executor.c',
    'ltn-flow-text.c',
    'ltn-flow.c',
    'ltn-frame.c',
    'ltn-graph-order.c',
    'ltn-graph.c',
    'ltn-history.c',
    'ltn-json-parse.c',
    'ltn-json.c',
    'ltn-needs.c',
    'ltn-param.c',
    'ltn-stages.c',
    'ltn-text.c',
    'ltn-unit.c',
    'ltn-unsaved.c',
  ),
  dependencies: [gio_dep, json_dep, math_dep],
)

model_dep = declare_dependency(
  link_with: model_lib,
  include_directories: '.',
  dependencies: [gio_dep, json_dep, math_dep],
)
