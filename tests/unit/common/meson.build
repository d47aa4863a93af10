flows_dep = declare_dependency(
  link_with: static_library('test-flows', 'flows.c', dependencies: library_dep),
  include_directories: '.',
  dependencies: library_dep,
)
