foreach name : ['executor', 'fusion']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [gl_dep, flows_dep]))
endforeach
