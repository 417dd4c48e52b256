//! What a whole process costs.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use crate::task::Result;

/// The cost of one run, or the median of several.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cost {
    /// User and system time, of the process and the children that it waited for.
    pub(super) cpu: Duration,
    pub(super) wall: Duration,
    /// The peak resident memory of its largest process.
    pub(super) peak_bytes: u64,
}

/// Runs a command once, with its output discarded. It must succeed.
pub(super) fn once(command: &mut Command) -> Result<Cost> {
    once_accepting(command, &[0])
}

fn once_accepting(command: &mut Command, statuses: &[i32]) -> Result<Cost> {
    let program = command.get_program().display().to_string();
    let stderr = tempfile::NamedTempFile::new()?;
    let started = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr.reopen()?).spawn();
    let ended = child.and_then(Wait4::wait4).map_err(|error| format!("cannot run {program}: {error}"))?;
    let wall = started.elapsed();
    if !ended.status.code().is_some_and(|status| statuses.contains(&status)) {
        return Err(format!("{program} failed ({}):\n{}", ended.status, fs::read_to_string(stderr.path())?).into());
    }
    Ok(Cost { cpu: ended.rusage.utime + ended.rusage.stime, wall, peak_bytes: ended.rusage.maxrss })
}

/// The median of each figure over `runs` runs.
pub(super) fn median(command: &mut Command, runs: usize) -> Result<Cost> {
    median_accepting(command, runs, &[0])
}

/// Like [`median`], for a command that may exit with any of `statuses`.
pub(super) fn median_accepting(command: &mut Command, runs: usize, statuses: &[i32]) -> Result<Cost> {
    let costs = (0..runs.max(1)).map(|_| once_accepting(command, statuses)).collect::<Result<Vec<Cost>>>()?;
    Ok(Cost {
        cpu: middle(costs.iter().map(|cost| cost.cpu)),
        wall: middle(costs.iter().map(|cost| cost.wall)),
        peak_bytes: middle(costs.iter().map(|cost| cost.peak_bytes)),
    })
}

fn middle<T: Ord + Copy>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values[values.len() / 2]
}
