lateen = executable('lateen',
  files(
    'lateen.c',
    'ltn-cli.c',
    'ltn-command-check.c',
    'ltn-command-devices.c',
    'ltn-command-export.c',
    'ltn-command-plan.c',
    'ltn-command-run.c',
    'ltn-command-serve.c',
    'ltn-command-servers.c',
    'ltn-command-slurm-task.c',
    'ltn-command-units.c',
    'ltn-job-chain.c',
    'ltn-job-paths.c',
    'ltn-job.c',
    'ltn-progress.c',
    'ltn-stats.c',
    'ltn-submit-slurm.c',
  ),
  dependencies: [cluster_dep],
)

executable('lateen-editor', 'lateen-editor.c', dependencies: ui_dep)
