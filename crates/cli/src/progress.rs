//! One line of progress on standard error, on a terminal only.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Duration;

pub(crate) use calicogen::cluster::downloader;
use calicogen::cluster::{Observer, Progress, Step};
use calicogen::{download, printable};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

const TICK: Duration = Duration::from_millis(120);

fn spinner(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::new_spinner().with_style(style)
}

/// Shows what `work` reports, and clears the line when it is done.
pub(crate) fn during<T>(work: impl FnOnce(Option<Observer>) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(None);
    }
    let line = spinner("{spinner} {wide_msg}");
    let shown = line.clone();
    // The line starts with the first step, so that it does not run over a credential plugin's prompt.
    let ticking = Once::new();
    let result = work(Some(Arc::new(move |step| {
        ticking.call_once(|| shown.enable_steady_tick(TICK));
        shown.set_message(printable::inline(&describe(step)).into_owned());
    })));
    line.finish_and_clear();
    result
}

/// For work that has no steps to report and prints nothing. Work that ends within a tick shows no line.
pub(crate) fn working<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let line = spinner("{spinner} {msg} ({elapsed})").with_message(what);
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // Where no thread can be had, the work goes on without a line.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                line.tick();
            }
            line.finish_and_clear();
        });
        work()
    })
}

fn describe(step: Step<'_>) -> String {
    match step {
        Step::Cluster(Progress::Reading) => "reading the cluster".to_owned(),
        Step::Cluster(Progress::Comparing { done, total }) => format!("compared {done} of {total} objects"),
        Step::Cluster(Progress::Writing { done, total }) => format!("wrote {done} of {total} objects"),
        Step::Cluster(Progress::Waiting(awaited)) => format!("waiting for {awaited}"),
        Step::Cluster(Progress::Retrying(error)) => format!("trying again: {error}"),
        Step::Download(download::Progress::Received { url, bytes, .. }) => format!("{} of {url}", HumanBytes(bytes)),
        Step::Download(download::Progress::Retrying(error)) => format!("trying again: {error}"),
        Step::Download(download::Progress::Finished(url)) => format!("read {url}"),
    }
}
