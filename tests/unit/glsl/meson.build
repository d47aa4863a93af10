glsl_test_deps = [glsl_dep, gl_dep, plan_dep, epoxy_dep]
glsl_test_driver = static_library('glsl-test-driver', 'driver.c', dependencies: glsl_test_deps)

foreach name : ['shader-code', 'shader-errors', 'shader-header', 'shader-reads']
  test(name, executable('test-' + name, 'test-' + name + '.c',
    link_with: glsl_test_driver,
    dependencies: glsl_test_deps,
  ))
endforeach
