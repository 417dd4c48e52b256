//! `render` beside `kapitan compile` with the kadet Calico generator, and beside libyaml.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use walkdir::WalkDir;

use calicogen_host::process::is_installed;

use super::context::Bench;
use super::measure::{self, Cost};
use super::table;
use crate::task::{Result, read_documents};

/// The flags of `kapitan compile`: none, and those that make it fastest.
const KAPITAN_FLAGS: [(&str, &[&str]); 2] = [
    ("Kapitan", &[]),
    ("Kapitan, reclass-rs and rapidyaml", &["--inventory-backend", "reclass-rs", "--yaml-use-rapidyaml"]),
];

/// Runs libyaml's parser over a file and builds nothing.
const LIBYAML_PARSE: &str = "import sys, yaml; yaml.CLoader(open(sys.argv[1], 'rb')).raw_parse()";

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let mut costs = Vec::new();
    let sizes = [(0, "one Installation", 101, "400 times faster"), (1000, "1,000 policies", 21, "100 times faster")];
    for (policies, work, runs, target) in sizes {
        let inventory = bench.generate("inventory.yml", "make_inventory.py", &[&policies.to_string()])?;
        let ours = measure::median(bench.calicogen().arg("render").arg(&inventory), runs)?;
        for (name, flags) in KAPITAN_FLAGS {
            let peer = match &bench.args.generator {
                None => Err("no --generator"),
                Some(_) if !is_installed("kapitan") => Err("not on PATH"),
                Some(generator) => Ok(kapitan(bench, generator, &inventory, policies + 1, flags)?),
            };
            let target = if flags.is_empty() { target } else { "none" };
            bench.table.compare(&format!("`render`, {work}"), ours, name, peer, target);
        }
        costs.push(ours);
    }

    let inventory = bench.generate("inventory.yml", "make_inventory.py", &["10000"])?;
    let (large, small) = (measure::median(bench.calicogen().arg("render").arg(&inventory), 5)?, costs[1]);
    bench.table.add(
        "`render`, 10,000 policies",
        table::cpu_and_memory(large),
        format!("calicogen at 1,000: {}", table::cpu_and_memory(small)),
        format!("{} times the time", table::ratio(large.cpu, small.cpu)),
        "at most 12 times, and 100 MiB",
    );

    let documents = read_documents(&inventory)?;
    let json = bench.write("inventory.json", &documents.iter().map(ToString::to_string).collect::<String>())?;
    let from_json = measure::median(bench.calicogen().arg("render").arg(json), 5)?;
    let parse = |file: &Path| measure::median(Command::new("python3").args(["-c", LIBYAML_PARSE]).arg(file), 5);
    // Starting Python is no part of the parse.
    let libyaml =
        parse(&bench.write("empty.yml", "")?).and_then(|start| Ok(parse(&inventory)?.cpu.saturating_sub(start.cpu)));
    for (form, ours, target) in [("YAML", large, "at most 2 times"), ("JSON", from_json, "at most 1.5 times")] {
        let (peer, result) = match libyaml {
            Ok(cpu) => (table::time(cpu), format!("{} times the time", table::ratio(ours.cpu, cpu))),
            Err(_) => ("left out, python3 has no PyYAML with libyaml".to_owned(), String::new()),
        };
        let (work, peer) =
            (format!("`render`, 10,000 policies in {form}"), format!("libyaml parsing the YAML: {peer}"));
        bench.table.add(&work, table::cpu_and_memory(ours), peer, result, target);
    }
    Ok(())
}

/// Compiles the same inventory as a Kapitan target, and makes sure that it rendered every document.
fn kapitan(bench: &Bench<'_>, generator: &Path, inventory: &Path, documents: usize, flags: &[&str]) -> Result<Cost> {
    let step = json!({"input_type": "kadet", "input_paths": [generator.canonicalize()?], "output_path": ".", "output_type": "yml"});
    let settings = json!({"vars": {"target": "bench"}, "compile": [step]});
    let name = format!("kapitan-{documents}-{}", flags.len());
    bench.write(
        &format!("{name}/inventory/targets/bench.yml"),
        &format!("{}  kapitan: {settings}\n", fs::read_to_string(inventory)?),
    )?;
    let project = bench.scratch.path().join(name);
    fs::create_dir_all(project.join("inventory/classes"))?;

    let cost = measure::median(Command::new("kapitan").arg("compile").args(flags).current_dir(&project), 3)?;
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
