//! Tells an observer how the work on a cluster and its downloads are going.

use std::sync::Arc;

use calicogen_cluster::{Cluster, Error, Progress, Target};

use crate::download::{self, Downloader};

/// A step of a run, for a progress display.
#[derive(Debug, Clone, Copy)]
pub enum Step<'a> {
    /// Of the work on the cluster.
    Cluster(Progress<'a>),
    /// Of a download.
    Download(download::Progress<'a>),
}

/// Is told each step of a run.
pub type Observer = Arc<dyn Fn(Step<'_>) + Send + Sync>;

/// Connects, with `observer` told of the progress.
pub fn connect(target: &Target, observer: Option<Observer>) -> Result<Cluster, Error> {
    let cluster = Cluster::connect(target)?;
    Ok(match observer {
        Some(observer) => cluster.on_progress(move |progress| observer(Step::Cluster(progress))),
        None => cluster,
    })
}

/// A downloader that tells `observer` of its progress.
pub fn downloader(observer: Option<Observer>) -> Downloader {
    match observer {
        Some(observer) => Downloader::new().on_progress(move |progress| observer(Step::Download(progress))),
        None => Downloader::new(),
    }
}
