install_subdir('.',
  install_dir: get_option('datadir') / 'doc/lateen',
  strip_directory: true,
  exclude_files: ['meson.build', 'editor/make.py', 'units/intro.md', 'units/make.py'],
)
