foreach name : ['confine', 'courier', 'job-board', 'recall']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [remote_dep, flows_dep]))
endforeach
