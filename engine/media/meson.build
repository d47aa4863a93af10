media_sources = files(
  'ltn-array-sink.c',
  'ltn-array-source.c',
  'ltn-camera.c',
  'ltn-csv-cell.c',
  'ltn-csv-rows.c',
  'ltn-csv-sink.c',
  'ltn-csv-source.c',
  'ltn-cube.c',
  'ltn-dtype.c',
  'ltn-file.c',
  'ltn-fit.c',
  'ltn-input.c',
  'ltn-listener.c',
  'ltn-lettering.c',
  'ltn-memory.c',
  'ltn-npy.c',
  'ltn-output.c',
  'ltn-pack.c',
  'ltn-pixels.c',
  'ltn-pnm.c',
  'ltn-pool.c',
  'ltn-raster.c',
  'ltn-segy.c',
  'ltn-sequence-sink.c',
  'ltn-sequence-source.c',
  'ltn-sequence.c',
  'ltn-sink.c',
  'ltn-source.c',
  'ltn-spool.c',
  'ltn-turn.c',
  'ltn-wav.c',
  'ltn-y4m.c',
)

ffmpeg_deps = []
have_ffmpeg = true
foreach name, version : {
  'libavformat': '59.27', 'libavcodec': '59.37', 'libavutil': '57.28', 'libswscale': '6.7',
  'libswresample': '4.7',
}
  found = dependency(name, version: '>= ' + version, required: get_option('ffmpeg'),
    include_type: 'system')
  ffmpeg_deps += found
  have_ffmpeg = have_ffmpeg and found.found()
endforeach
lcms_dep = dependency('lcms2', required: get_option('lcms'), include_type: 'system')
tiff_dep = dependency('libtiff-4', version: '>= 4.5', required: get_option('tiff'),
  include_type: 'system')
pango_dep = dependency('pangocairo', version: '>= 1.50', required: get_option('pango'),
  include_type: 'system')

segyio_dep = cc.find_library('segyio', has_headers: 'segyio/segy.h', required: get_option('segyio'))

media_deps = [model_dep, pango_dep, segyio_dep]
if have_ffmpeg
  media_deps += ffmpeg_deps + [lcms_dep]
  media_sources += files(
    'ltn-av-codec.c',
    'ltn-av-demux.c',
    'ltn-av-develop.c',
    'ltn-av-frame.c',
    'ltn-av-hardware-encoder.c',
    'ltn-av-hardware.c',
    'ltn-av-index.c',
    'ltn-av-metadata.c',
    'ltn-av-picture-sink.c',
    'ltn-av-relay.c',
    'ltn-av-samples.c',
    'ltn-av-sink.c',
    'ltn-av-sound.c',
    'ltn-av-source.c',
    'ltn-av-splice.c',
    'ltn-av-transcode.c',
    'ltn-av.c',
    'ltn-icc.c',
    'ltn-sniff.c',
    'ltn-palette.c',
  )
  if tiff_dep.found()
    media_deps += tiff_dep
    media_sources += files('ltn-tiff.c')
  endif
endif

gstreamer_deps = []
have_gstreamer = true
foreach name : ['gstreamer-1.0', 'gstreamer-app-1.0', 'gstreamer-video-1.0']
  found = dependency(name, version: '>= 1.20', required: get_option('gstreamer'),
    include_type: 'system')
  gstreamer_deps += found
  have_gstreamer = have_gstreamer and found.found()
endforeach
if have_gstreamer
  media_deps += gstreamer_deps
  media_sources += files(
    'ltn-camera-capture.c',
    'ltn-camera-device.c',
    'ltn-camera-frame.c',
    'ltn-camera-loopback.c',
    'ltn-camera-mode.c',
    'ltn-camera-sink.c',
    'ltn-camera-source.c',
    'ltn-gst.c',
  )
endif

pipewire_dep = dependency('libpipewire-0.3', version: '>= 0.3.65', include_type: 'system',
  required: have_gstreamer ? get_option('pipewire') : false,
)
have_pipewire = have_gstreamer and pipewire_dep.found()
if have_pipewire
  media_deps += pipewire_dep
  media_sources += files('ltn-camera-pipewire.c')
endif

media_lib = static_library('ltn-media', media_sources,
  c_args: [
    '-DLTN_HAVE_PANGO=@0@'.format(pango_dep.found().to_int()),
    '-DLTN_HAVE_SEGYIO=@0@'.format(segyio_dep.found().to_int()),
    '-DLTN_HAVE_FFMPEG=@0@'.format(have_ffmpeg.to_int()),
    '-DLTN_HAVE_GSTREAMER=@0@'.format(have_gstreamer.to_int()),
    '-DLTN_HAVE_TIFF=@0@'.format((have_ffmpeg and tiff_dep.found()).to_int()),
    '-DLTN_HAVE_LCMS=@0@'.format(lcms_dep.found().to_int()),
    '-DLTN_HAVE_PIPEWIRE=@0@'.format(have_pipewire.to_int()),
  ],
  dependencies: media_deps,
)

media_dep = declare_dependency(
  link_with: media_lib,
  include_directories: '.',
  dependencies: model_dep,
)
