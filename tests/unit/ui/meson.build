test('commands', executable('test-commands', 'test-commands.c',
  dependencies: [ui_dep, library_dep, gtk_dep, adwaita_dep],
))
test('document', executable('test-document', 'test-document.c',
  dependencies: [ui_dep, library_dep, gtk_dep, adwaita_dep],
))
