cluster_dep = declare_dependency(include_directories: '.', dependencies: remote_dep)
