# `./dev latest` runs the editor's tests on a build without the other test programs, so this is
# built whenever GTK is new enough to need it. The linters need its flags in any case.
if gtk_dep.found()
  shared_module('places', 'places.c',
    dependencies: [gtk_dep, math_dep],
    gnu_symbol_visibility: 'default',
    build_by_default: gtk_dep.version().version_compare('>= 4.10'),
  )
endif
