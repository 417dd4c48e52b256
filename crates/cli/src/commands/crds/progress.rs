//! Shows downloads on a terminal. Elsewhere only retries are mentioned.

use std::sync::Mutex;

use calicogen::download::Progress;
use indicatif::{HumanBytes, ProgressBar};

use crate::terminal;

/// An observer for a downloader.
pub(crate) fn downloads() -> impl Fn(Progress<'_>) + Send + Sync {
    let running: Mutex<Option<ProgressBar>> = Mutex::default();
    move |progress| {
        let Ok(mut running) = running.lock() else { return };
        if let Progress::Received { url, bytes, total } = progress {
            let of_total = total.map(|total| format!(" of {}", HumanBytes(total))).unwrap_or_default();
            let spinner = running.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(format!("{url}: {}{of_total}", HumanBytes(bytes)));
        } else if let Some(spinner) = running.take() {
            spinner.finish_and_clear();
        }
        if let Progress::Retrying(error) = progress {
            terminal::note(format_args!("{error}; trying again"));
        }
    }
}
