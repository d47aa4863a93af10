install_subdir('.',
  install_dir: get_option('datadir') / 'doc/lateen',
  strip_directory: true,
  exclude_files: ['meson.build', 'relink.py', 'editor/make.py', 'units/intro.md', 'units/make.py'],
)
meson.add_install_script('relink.py', get_option('datadir'))
