# Each program here is named test-NAME and uses GLib's test framework. conftest.py finds them
# through Meson's list of tests.
subdir('unit/common')
subdir('unit/model')
subdir('unit/glsl')
subdir('unit/plan')
subdir('unit/gl')
subdir('unit/media')
subdir('unit/run')
subdir('unit/cluster')
subdir('unit/remote')
subdir('unit/api')
subdir('unit/ui')
