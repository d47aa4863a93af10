test('player', executable('test-player', 'test-player.c', dependencies: [run_dep, gl_dep, flows_dep]))
