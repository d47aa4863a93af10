shared_module('census', 'census.c', dependencies: gio_dep, gnu_symbol_visibility: 'default')
