test('sources', executable('test-sources', 'test-sources.c', dependencies: media_dep))
