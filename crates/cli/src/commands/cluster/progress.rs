//! One line of progress on standard error, on a terminal only.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use calicogen::cluster::{Observer, Progress, Step};
use calicogen::download;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

/// Shows what `work` reports, and clears the line when it is done.
pub(crate) fn during<T>(work: impl FnOnce(Option<Observer>) -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work(None);
    }
    let style =
        ProgressStyle::with_template("{spinner} {wide_msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    let line = ProgressBar::new_spinner().with_style(style);
    let shown = line.clone();
    // The line starts with the first step, so that it does not run over a credential plugin's prompt.
    let ticking = std::sync::Once::new();
    let result = work(Some(Arc::new(move |step| {
        ticking.call_once(|| shown.enable_steady_tick(Duration::from_millis(120)));
        shown.set_message(describe(step));
    })));
    line.finish_and_clear();
    result
}

fn describe(step: Step<'_>) -> String {
    match step {
        Step::Cluster(Progress::Comparing { done, total }) => format!("compared {done} of {total} objects"),
        Step::Cluster(Progress::Writing { done, total }) => format!("wrote {done} of {total} objects"),
        Step::Cluster(Progress::Waiting(awaited)) => format!("waiting for {awaited}"),
        Step::Cluster(Progress::Retrying(error)) => format!("trying again: {error}"),
        Step::Download(download::Progress::Received { url, bytes, .. }) => format!("{} of {url}", HumanBytes(bytes)),
        Step::Download(download::Progress::Retrying(error)) => format!("trying again: {error}"),
        Step::Download(download::Progress::Finished(url)) => format!("read {url}"),
    }
}
