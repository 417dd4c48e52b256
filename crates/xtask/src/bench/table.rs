//! The results, as a Markdown table.

use std::fmt;
use std::time::Duration;

use super::measure::Cost;

#[derive(Debug, Default)]
pub(super) struct Table {
    rows: Vec<[String; 5]>,
}

impl Table {
    /// Adds a row and shows it at once, since a whole run takes minutes.
    pub(super) fn add(&mut self, work: &str, ours: String, peer: String, result: String, target: &str) {
        let row = [work.to_owned(), ours, peer, result, target.to_owned()];
        eprintln!("{}", row[..4].join("; "));
        self.rows.push(row);
    }

    /// Adds the ratio of CPU times. A peer that could not be had is named with the reason.
    pub(super) fn compare(&mut self, work: &str, ours: Cost, peer: &str, cost: Result<Cost, &str>, target: &str) {
        let (peer, result) = match cost {
            Ok(cost) => {
                (format!("{peer}: {}", cpu_and_memory(cost)), format!("{} times faster", ratio(cost.cpu, ours.cpu)))
            }
            Err(reason) => (format!("{peer}: left out, {reason}"), String::new()),
        };
        self.add(work, cpu_and_memory(ours), peer, result, target);
    }

    /// Adds how the CPU time grows from a tenth of the input to the whole.
    pub(super) fn growth(&mut self, work: &str, tenth: Cost, whole: Cost, target: &str) {
        let peer = format!("a tenth of the input: {}", cpu_and_memory(tenth));
        let result = format!("{} times the time", ratio(whole.cpu, tenth.cpu));
        self.add(work, cpu_and_memory(whole), peer, result, target);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| work | calicogen | peer | result | target |\n| --- | --- | --- | --- | --- |")?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}

pub(super) fn cpu_and_memory(cost: Cost) -> String {
    format!("{}, {} MiB", time(cost.cpu), cost.peak_bytes >> 20)
}

pub(super) fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds >= 1.0 => format!("{} s", rounded(seconds)),
        seconds => format!("{} ms", rounded(seconds * 1000.0)),
    }
}

pub(super) fn ratio(slower: Duration, faster: Duration) -> String {
    rounded(slower.div_duration_f64(faster))
}

fn rounded(number: f64) -> String {
    let decimals = usize::from(number < 10.0) + usize::from(number < 1.0);
    format!("{number:.decimals$}")
}
