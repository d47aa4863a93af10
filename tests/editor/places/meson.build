# `./dev latest` runs the editor's tests on a build without the other test programs, so this is
# built whenever GTK is new enough to need it.
if gtk_dep.found() and gtk_dep.version().version_compare('>= 4.10')
  shared_module('places', 'places.c', dependencies: [gtk_dep, math_dep], gnu_symbol_visibility: 'default')
endif
