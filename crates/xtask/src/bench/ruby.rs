//! `Calicogen.to_yaml` beside plain hashes and Ruby's own `to_yaml`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use calicogen_host::process::is_installed;

use super::context::Bench;
use super::table;
use crate::process;
use crate::task::{Result, root};

const WORK: &str = "`Calicogen.to_yaml`, Installation and APIServer";

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let packages = fs::read_dir(root().join("dist")).into_iter().flatten().flatten().map(|entry| entry.path());
    let for_this_machine = format!("-{}-linux.gem", std::env::consts::ARCH);
    let gem = packages.filter(|path| path.to_string_lossy().ends_with(&for_this_machine)).max();
    let Some(gem) = gem.filter(|_| is_installed("gem")) else {
        bench.table.add(
            WORK,
            "left out: it needs Ruby and `cargo xtask dist`".into(),
            String::new(),
            String::new(),
            "faster",
        );
        return Ok(());
    };
    let home = bench.scratch.path().join("gems");
    process::output(
        Command::new("gem").args(["install", "--local", "--no-document", "--install-dir"]).arg(&home).arg(gem),
    )?;
    let report =
        process::output(Command::new("ruby").arg(root().join("tests/bench/to_yaml.rb")).env("GEM_HOME", home))?;

    let report: serde_json::Value = serde_json::from_str(&report)?;
    let seconds = |side: &str| report[side].as_f64().map(Duration::from_secs_f64).ok_or("the script gave no time");
    let (ours, peer) = (seconds("calicogen")?, seconds("plain_hashes")?);
    let result = format!("{} times faster", table::ratio(peer, ours));
    bench.table.add(
        WORK,
        table::time(ours),
        format!("plain hashes and `to_yaml`: {}", table::time(peer)),
        result,
        "faster",
    );
    Ok(())
}
