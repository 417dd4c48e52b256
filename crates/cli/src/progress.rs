//! One line of progress on standard error, on a terminal only.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use calicogen::cluster::{Progress, Step};
use calicogen::ops::common::Context;
use calicogen::{download, printable};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

const TICK: Duration = Duration::from_millis(120);

enum Event {
    Stage(&'static str),
    End,
}

/// It stays blank until there is something to say, so that it does not run over a credential plugin's prompt. Dropping
/// it clears it.
pub(crate) struct Line(Option<(ProgressBar, Sender<Event>, JoinHandle<()>)>);

impl Line {
    pub(crate) fn start() -> Self {
        let start = || {
            let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}").ok()?;
            let (bar, (events, received)) = (ProgressBar::new_spinner().with_style(style), mpsc::channel());
            let shown = bar.clone();
            // Where no thread can be had, the work goes on without a line.
            Some((bar, events, thread::Builder::new().spawn(move || tick(&shown, &received)).ok()?))
        };
        Self(io::stderr().is_terminal().then(start).flatten())
    }

    /// Names work that has no steps to report. If it ends within a tick, it is never shown.
    pub(crate) fn stage(&self, name: &'static str) {
        let _ = self.0.as_ref().map(|(_, events, _)| events.send(Event::Stage(name)));
    }

    /// Shows the stages and steps of the operation that runs in `context`.
    pub(crate) fn observe(&self, context: &mut Context) {
        let Some((bar, events, _)) = &self.0 else { return };
        let (bar, events) = (bar.clone(), events.clone());
        context.observer = Some(Arc::new(move |step| bar.set_message(printable::inline(&describe(step)).into_owned())));
        context.on_stage = Some(Box::new(move |name| drop(events.send(Event::Stage(name)))));
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if let Some((_, events, ticker)) = self.0.take() {
            let _ = (events.send(Event::End), ticker.join());
        }
    }
}

fn tick(bar: &ProgressBar, events: &Receiver<Event>) {
    let mut stage = None;
    loop {
        match events.recv_timeout(TICK) {
            Ok(Event::Stage(name)) => stage = Some(name),
            Err(RecvTimeoutError::Timeout) => match stage.take() {
                Some(name) => bar.set_message(name),
                None if bar.message().is_empty() => {}
                None => bar.tick(),
            },
            Ok(Event::End) | Err(RecvTimeoutError::Disconnected) => return bar.finish_and_clear(),
        }
    }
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
