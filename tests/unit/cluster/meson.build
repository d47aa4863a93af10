foreach name : ['admission', 'chunks', 'placement']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [cluster_dep, flows_dep]))
endforeach
