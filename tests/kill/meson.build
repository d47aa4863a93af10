shared_module('tripwire', 'tripwire.c',
  dependencies: dependency('dl'),
  override_options: 'b_sanitize=none',
)
