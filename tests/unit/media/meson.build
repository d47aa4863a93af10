test('sources', executable('test-sources', 'test-sources.c', dependencies: media_dep))
if have_gstreamer and have_ffmpeg
  test('camera-modes', executable('test-camera-modes', 'test-camera-modes.c',
    dependencies: [media_dep, gstreamer_deps]))
endif
