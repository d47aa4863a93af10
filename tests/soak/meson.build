# For `./dev bench soak`. Workers are started from the `lateen` beside a program, and this one
# counts its GL objects.
census_args = []
foreach kind : ['Textures', 'Framebuffers', 'Renderbuffers', 'Buffers', 'Samplers', 'Queries', 'VertexArrays']
  census_args += ['-Wl,--wrap=epoxy_glGen' + kind, '-Wl,--wrap=epoxy_glDelete' + kind]
endforeach
foreach call : ['CreateProgram', 'DeleteProgram', 'CreateShader', 'DeleteShader', 'FenceSync', 'DeleteSync']
  census_args += '-Wl,--wrap=epoxy_gl' + call
endforeach

executable('lateen', 'census.c',
  objects: lateen.extract_all_objects(recursive: false),
  dependencies: [cluster_dep, dependency('epoxy', include_type: 'system')],
  link_args: census_args,
)
executable('editing', 'editing.c', dependencies: remote_dep)
