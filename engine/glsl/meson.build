glsl_lib = static_library('ltn-glsl',
  files(
    'ltn-code.c',
    'ltn-declaration.c',
    'ltn-dialect.c',
    'ltn-expression.c',
    'ltn-formula.c',
    'ltn-grid.c',
    'ltn-header.c',
    'ltn-macros.c',
    'ltn-module.c',
    'ltn-overloads.c',
    'ltn-position.c',
    'ltn-preprocess.c',
    'ltn-reach.c',
    'ltn-scope.c',
    'ltn-shader.c',
    'ltn-token.c',
    'ltn-uniform.c',
    'ltn-write.c',
  ),
  dependencies: model_dep,
)

glsl_dep = declare_dependency(
  link_with: glsl_lib,
  include_directories: '.',
  dependencies: model_dep,
)
