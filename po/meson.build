# `meson compile -C build lateen-pot` writes lateen.pot. A translation is LANGUAGE.po, named in LINGUAS.
if not is_disabler(ui_dep) and find_program('msgfmt', required: false).found()
  import('i18n').gettext('lateen', preset: 'glib')
endif
