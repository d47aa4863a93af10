/* What this user remembers of a job that went to Slurm, which forgets one minutes after its end. */
#pragma once

#include "ltn-jobs.h"

typedef struct {
  LtnJobStatus *status;
  char *folder;       /* As in LtnOrder. */
  char *array, *join; /* Slurm's numbers. The first is empty if no chunk was missing. */
  char *cluster;      /* The one that sbatch was told to use, or empty. */
  char *home;         /* If that is empty, the one on which it was submitted; or empty. */
  char *notes;        /* What the tasks of a job that is done warned of. */
} LtnSlurmEntry;

/* A job that waits. @array, which may be NULL, and @join are as sbatch printed them. */
LtnSlurmEntry *ltn_slurm_entry_new(const char *array, const char *join);
void ltn_slurm_entry_free(LtnSlurmEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtnSlurmEntry, ltn_slurm_entry_free)

/* One that had not ended when it was saved is loaded as waiting. */
LtnSlurmEntry *ltn_slurm_entry_load(const char *id, GError **error);
gboolean ltn_slurm_entry_save(const LtnSlurmEntry *entry, GError **error);

/* All (LtnSlurmEntry), oldest first. It drops those that ended long ago and left no folder. */
GPtrArray *ltn_slurm_entries(void);

gboolean ltn_slurm_entry_has_ended(const LtnSlurmEntry *entry);
