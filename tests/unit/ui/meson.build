test('commands', executable('test-commands', 'test-commands.c',
  dependencies: [ui_dep, library_dep, gtk_dep, adwaita_dep],
))
