replaced = []
foreach name : [
  'g_file_test', 'ltn_catalog_scan_user', 'ltn_catalog_stamp', 'ltn_flow_load', 'ltn_path_identity',
  'ltn_text_read', 'ltn_unpack',
]
  replaced += '-Wl,--wrap=' + name
endforeach

fuzz_sources = files('files.c', 'flows.c', 'media.c', 'shaders.c', 'targets.c', 'wire.c')
fuzz_sources += files('../../app/ltn-job-paths.c', '../../app/ltn-job.c')
if not have_ffmpeg
  fuzz_sources += files('../../engine/media/ltn-sniff.c')
endif

executable(get_option('fuzz') ? 'fuzzer' : 'replay',
  fuzz_sources, get_option('fuzz') ? 'fuzzer.c' : 'replay.c',
  include_directories: '../../app',
  link_args: replaced + (get_option('fuzz') ? ['-fsanitize=fuzzer'] : []),
  dependencies: [remote_dep, plan_dep],
)
