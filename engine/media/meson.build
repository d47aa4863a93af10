media_sources = files(
  'ltn-dtype.c',
  'ltn-file.c',
  'ltn-fit.c',
  'ltn-input.c',
  'ltn-npy.c',
  'ltn-output.c',
  'ltn-pixels.c',
  'ltn-pnm.c',
  'ltn-pool.c',
  'ltn-sequence-sink.c',
  'ltn-sequence-source.c',
  'ltn-sequence.c',
  'ltn-sink.c',
  'ltn-source.c',
  'ltn-y4m.c',
)

media_lib = static_library('ltn-media', media_sources,
  c_args: ['-DLTN_HAVE_FFMPEG=0'],
  dependencies: model_dep,
)

media_dep = declare_dependency(
  link_with: media_lib,
  include_directories: '.',
  dependencies: model_dep,
)
