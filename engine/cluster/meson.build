cluster_sources = files(
  'ltn-chunks.c',
  'ltn-cluster-executor.c',
  'ltn-cut.c',
  'ltn-fleet.c',
  'ltn-lane.c',
  'ltn-placement.c',
  'ltn-route.c',
  'ltn-slurm-call.c',
    'ltn-slurm-entry.c',
  'ltn-slurm-order.c',
  'ltn-slurm-queue.c',
  'ltn-slurm-task.c',
  'ltn-slurm.c',
  'ltn-spread.c',
)

cluster_lib = static_library('ltn-cluster', cluster_sources, dependencies: [remote_dep, plan_dep])

cluster_dep = declare_dependency(
  link_with: cluster_lib,
  include_directories: '.',
  dependencies: [remote_dep, plan_dep],
)
