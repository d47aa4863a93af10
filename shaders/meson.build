embed = [find_program('embed.py'), find_program('glib-compile-resources')]

units_source = custom_target('units',
  output: 'ltn-units.c',
  command: [embed, '@OUTPUT@', 'units', meson.current_source_dir(), '*/[!.]*[!~]'],
  build_always_stale: true,
)

units_lib = static_library('ltn-units', units_source,
  c_args: '-Wno-missing-prototypes',
  dependencies: gio_dep,
)
