gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system', required: get_option('editor'))
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', include_type: 'system',
  required: get_option('editor'),
)
sourceview_dep = dependency('gtksourceview-5', version: '>= 5.6', include_type: 'system',
  required: get_option('editor'),
)

if not gtk_dep.found() or not adwaita_dep.found() or not sourceview_dep.found()
  ui_dep = disabler()
  subdir_done()
endif

ui_resources = import('gnome').compile_resources('ltn-resources', 'ltn.gresource.xml',
  source_dir: ['.', '../data/icons', '../data'],
  c_name: 'ltn',
  extra_args: '--manual-register',
)

unit_pictures = custom_target('unit-pictures',
  output: 'ltn-pictures.c',
  command: [embed, '@OUTPUT@', 'pictures', meson.project_source_root() / 'docs', 'units/*.jpg'],
  build_always_stale: true,
)

pictures_lib = static_library('ltn-pictures', unit_pictures,
  c_args: '-Wno-missing-prototypes',
  dependencies: gio_dep,
)

ui_lib = static_library('ltn-ui',
  files(
    'ltn-application.c',
    'ltn-board.c',
    'ltn-canvas-actions.c',
    'ltn-canvas-ask.c',
    'ltn-canvas-drag.c',
    'ltn-canvas-input.c',
    'ltn-canvas-paint.c',
    'ltn-canvas-views.c',
    'ltn-canvas.c',
    'ltn-card-paint.c',
    'ltn-change.c',
    'ltn-chooser.c',
    'ltn-chore.c',
    'ltn-code-pane.c',
    'ltn-code-view.c',
    'ltn-commands-arrange.c',
    'ltn-commands-copy.c',
    'ltn-commands-group.c',
    'ltn-commands.c',
    'ltn-completion.c',
    'ltn-consent.c',
    'ltn-document-files.c',
    'ltn-document.c',
    'ltn-draft.c',
    'ltn-examples.c',
    'ltn-find-bar.c',
    'ltn-inspector.c',
    'ltn-layout.c',
    'ltn-missing.c',
    'ltn-node-view.c',
    'ltn-offers.c',
    'ltn-param-row.c',
    'ltn-paths.c',
    'ltn-render-dialog.c',
    'ltn-screen.c',
    'ltn-search.c',
    'ltn-servers-dialog.c',
    'ltn-prompt.c',
    'ltn-screen.c',
    'ltn-search.c',
    'ltn-shelf.c',
    'ltn-shortcuts.c',
    'ltn-slider.c',
    'ltn-viewer.c',
    'ltn-watcher.c',
    'ltn-welcome.c',
    'ltn-widgets.c',
    'ltn-window-actions.c',
    'ltn-window-files.c',
    'ltn-window-send.c',
    'ltn-window.c',
  ),
  ui_resources,
  link_with: pictures_lib,
  c_args: [
    '-DLTN_APP_ID="org.lateen.Editor"',
    '-DLTN_RESOURCES="/org/lateen/Editor"',
    '-DGETTEXT_PACKAGE="lateen"',
    '-DLTN_LOCALE_DIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [
    library_dep,
    remote_dep,
    gtk_dep,
    adwaita_dep,
    sourceview_dep,
    dependency('epoxy', include_type: 'system'),
  ],
)

ui_dep = declare_dependency(
  link_with: ui_lib,
  include_directories: '.',
  dependencies: model_dep,
)
