foreach type, entry : {
  'desktop': ['org.lateen.Editor.desktop', 'applications'],
  'xml': ['org.lateen.Editor.metainfo.xml', 'metainfo'],
}
  import('i18n').merge_file(
    type: type,
    input: entry[0] + '.in',
    output: entry[0],
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: datadir / entry[1],
  )
endforeach

install_data('org.lateen.Editor.xml', install_dir: datadir / 'mime/packages')
install_data('../icons/org.lateen.Editor.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')

import('gnome').post_install(
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)
