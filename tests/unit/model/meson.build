foreach name : ['edits', 'flow-text', 'folder', 'graph', 'json']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: model_dep))
endforeach
