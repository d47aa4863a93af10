test('sources', executable('test-sources', 'test-sources.c', dependencies: media_dep))
if have_gstreamer and have_ffmpeg
  test('camera-modes', executable('test-camera-modes', 'test-camera-modes.c',
    dependencies: [media_dep, gstreamer_deps]))
endif

libva_dep = dependency('libva', required: false, include_type: 'system')
if have_ffmpeg and libva_dep.found()
  shared_module('va-stand-in', 'va-stand-in.c',
    dependencies: [gio_dep, ffmpeg_deps, libva_dep.partial_dependency(compile_args: true)],
  )
endif
