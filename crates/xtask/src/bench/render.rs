//! `render` beside `kapitan compile` with the kadet Calico generator.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use walkdir::WalkDir;

use super::measure::{self, Cost};
use super::{Bench, is_installed, table};
use crate::Result;

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let mut costs = Vec::new();
    let sizes = [(0, "one Installation", 101, "400 times faster"), (1000, "1,000 policies", 21, "100 times faster")];
    for (policies, work, runs, target) in sizes {
        let inventory = bench.generate("inventory.yml", "make_inventory.py", &[&policies.to_string()])?;
        let ours = measure::median(bench.calicogen().arg("render").arg(&inventory), runs)?;
        let peer = match &bench.args.generator {
            None => Err("no --generator"),
            Some(_) if !is_installed("kapitan") => Err("not on PATH"),
            Some(generator) => Ok(kapitan(bench, generator, &inventory, policies + 1)?),
        };
        bench.table.compare(&format!("`render`, {work}"), ours, "Kapitan", peer, target);
        costs.push(ours);
    }

    let inventory = bench.generate("inventory.yml", "make_inventory.py", &["10000"])?;
    let (large, small) = (measure::median(bench.calicogen().arg("render").arg(&inventory), 5)?, costs[1]);
    bench.table.add(
        "`render`, 10,000 policies",
        table::cpu_and_memory(large),
        format!("calicogen at 1,000: {}", table::cpu_and_memory(small)),
        format!("{} times the time", table::ratio(large.cpu, small.cpu)),
        "at most 12 times, and 269 MiB",
    );
    Ok(())
}

/// Compiles the same inventory as a Kapitan target, and makes sure that it rendered every document.
fn kapitan(bench: &Bench<'_>, generator: &Path, inventory: &Path, documents: usize) -> Result<Cost> {
    let step = json!({"input_type": "kadet", "input_paths": [generator.canonicalize()?], "output_path": ".", "output_type": "yml"});
    let settings = json!({"vars": {"target": "bench"}, "compile": [step]});
    let name = format!("kapitan-{documents}");
    bench.write(
        &format!("{name}/inventory/targets/bench.yml"),
        &format!("{}  kapitan: {settings}\n", fs::read_to_string(inventory)?),
    )?;
    let project = bench.scratch.path().join(name);
    fs::create_dir_all(project.join("inventory/classes"))?;

    let cost = measure::median(Command::new("kapitan").arg("compile").current_dir(&project), 3)?;
    let written = WalkDir::new(project.join("compiled"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .count();
    if written == documents {
        Ok(cost)
    } else {
        Err(format!("Kapitan wrote {written} documents, not {documents}").into())
    }
}
