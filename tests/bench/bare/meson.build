# The programs that the benchmark archive carries besides the tests.
executable('gpu-units', 'units.c', dependencies: [gl_dep, flows_dep])
executable('gpu-speed', 'speed.c', 'ceiling.c', 'sample.c',
  dependencies: [gl_dep, plan_dep, epoxy_dep, flows_dep, media_dep],
)
