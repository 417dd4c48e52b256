//! Undoes a run: from its backup, or by itself when it fails.

use std::collections::HashSet;

use calicogen_core::{Diagnostic, Document, Project, Settings};

use crate::backup::{Backup, cluster_id};
use crate::client::{Api, Cluster};
use crate::error::{Error, Result};
use crate::job::{Job, Rollback};
use crate::plan::Undo;
use crate::result::RunResult;
use crate::rules;
use crate::run::Run;
use crate::survey::Survey;

impl Cluster {
    /// Undoes the run that saved the backup, or in a dry run says what that would take.
    pub fn roll_back(&self, rollback: &Rollback<'_>) -> Result<RunResult> {
        self.runtime.block_on(async {
            let backup = rollback.backup;
            if backup.cluster.as_ref().zip(cluster_id(&self.api).await?).is_some_and(|(saved, id)| *saved != id) {
                return Err(Error::OtherCluster { saved: backup.server.clone(), server: self.server().to_owned() });
            }
            let mut result = roll_back(&self.api, rollback, false).await?;
            result.diagnostics.extend(irreversible(backup));
            Ok(result)
        })
    }
}

impl Run<'_> {
    /// Ends a run that has stopped with `error`, or without one: completes its backup, and rolls it back if it must.
    pub(crate) async fn conclude(mut self, error: Option<Error>) -> RunResult {
        let Some(mut journal) = self.journal.take().filter(|_| self.has_begun) else { return self.into_result(error) };
        journal.drop_unsent();
        let backup = journal.backup;
        if let Some(save) = self.job.save_backup {
            // If this fails, the file still holds what was saved before the first write, and that undoes the run too.
            let _ = save(&backup);
        }
        let must_roll_back = self.job.atomic && (error.is_some() || self.is_refused());
        if must_roll_back || self.job.save_backup.is_some() {
            self.diagnostics
                .extend(irreversible(&backup).and_then(|note| rules::adjusted(note, &self.job.project.settings)));
        }
        if !must_roll_back {
            return self.into_result(error);
        }

        // Going back is what the user asked for, and no guard can object to how the cluster just was. But pods may have
        // taken addresses from a new pool since.
        let is_lifted = |guard: &&str| Some(*guard) != rules::guard_name(&rules::POOL_IN_USE);
        let allow: Vec<String> = rules::guards()
            .filter(is_lifted)
            .map(str::to_owned)
            .chain(self.job.project.settings.allow.clone())
            .collect();
        let rollback =
            Rollback { backup: &backup, allow: &allow, dry_run: false, wait: false, secrets: self.job.secrets };
        let obstacle = match roll_back(self.api, &rollback, true).await {
            Ok(RunResult { changes, diagnostics, error, .. }) => {
                let undone: HashSet<String> = changes.objects.into_iter().map(|object| object.resource).collect();
                self.done.retain(|object| !undone.contains(&object.resource));
                let rejection = diagnostics.iter().find(|found| found.is_error()).map(|found| found.message.clone());
                self.diagnostics.extend(diagnostics);
                error.or(rejection)
            }
            Err(error) => Some(error.to_string()),
        };
        let rolled_back = obstacle.is_none();
        let error = match (error.map(Box::new), obstacle) {
            (cause, None) => cause.map(Error::RolledBack),
            (cause, Some(obstacle)) => {
                Some(Error::NotRolledBack { cause: cause.unwrap_or_else(|| Box::new(Error::Stopped)), obstacle })
            }
        };
        RunResult { rolled_back, ..self.into_result(error) }
    }
}

async fn roll_back(api: &Api, rollback: &Rollback<'_>, is_automatic: bool) -> Result<RunResult> {
    let Rollback { backup, allow, dry_run, wait, secrets } = *rollback;
    let settings = Settings { name: backup.inventory.clone(), allow: allow.to_vec(), ..Settings::default() };
    let documents: Vec<Document> =
        backup.objects.iter().map(|saved| Document::unwritten(saved.object().clone())).collect();
    let job = Job {
        project: &Project { settings, ..Project::default() },
        documents: &documents.iter().collect::<Vec<_>>(),
        upstream: None,
        prune: false,
        // Like a run that removes its input, a rollback uses the documents only to find the live objects.
        absent: true,
        dry_run,
        wait,
        secrets,
        recheck: None,
        save_backup: None,
        atomic: false,
    };
    let survey = Survey::take(api).await?;
    let mut run = Run::new(api, &job, Some(Undo { backup, is_automatic }));
    let error = run.reconcile(survey).await.err();
    Ok(run.into_result(error))
}

fn irreversible(backup: &Backup) -> Option<Diagnostic> {
    let message = format!(
        "{} is never rolled back; a rollback undoes only the inventory's other changes",
        backup.irreversible.as_ref()?
    );
    Some(Diagnostic::new(&rules::NOT_ROLLED_BACK, message).help("fix the cause and run `install` again"))
}
