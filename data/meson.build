# What is installed beside the programs.
datadir = get_option('datadir')

install_data('flow.schema.json', install_dir: datadir / 'lateen')
install_subdir('examples', install_dir: datadir / 'lateen', exclude_directories: 'pictures')
# The programs hold the units. This copy is to read and to start from, and lies outside lateen/units,
# where each would be listed again as a user's.
install_subdir(meson.project_source_root() / 'shaders',
  install_dir: datadir / 'lateen',
  exclude_files: ['embed.py', 'meson.build'],
)
install_data('server/lateen.service', install_dir: 'lib/systemd/system')

programs = {'lateen': lateen}
if not is_disabler(editor)
  programs += {'lateen-editor': editor}
  subdir('desktop')
endif

foreach name, program : programs
  install_data('completion' / name, install_dir: datadir / 'bash-completion/completions')
  if meson.can_run_host_binaries() and get_option('b_sanitize') == 'none'
    custom_target(
      input: 'man' / name + '.1.in',
      output: name + '.1',
      command: [find_program('man/fill.py'), program, '@INPUT@', meson.project_version()],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1',
    )
  endif
endforeach
