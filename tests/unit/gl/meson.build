foreach name : ['caching', 'executor', 'fold', 'speedups']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name),
    dependencies: [gl_dep, plan_dep, epoxy_dep, flows_dep],
  ))
endforeach

test('given-gpu', executable('test-given-gpu', 'test-given-gpu.c',
  dependencies: [gl_dep, plan_dep, dependency('epoxy', include_type: 'system')],
))
