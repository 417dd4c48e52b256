//! `doctor` at Kubernetes' largest supported size, and at a tenth of it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::context::Bench;
use super::measure::{self, Cost};
use super::table::{cpu_and_memory, ratio};
use crate::process;
use crate::task::{Result, root};

const ADDRESSES_PER_NODE: usize = 30;

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let (tenth, whole) = (cost(bench, 500)?, cost(bench, 5000)?);
    bench.table.add(
        "`doctor`, 5,000 nodes and 150,000 addresses",
        cpu_and_memory(whole),
        format!("a tenth of the input: {}", cpu_and_memory(tenth)),
        format!("{} times the time", ratio(whole.cpu, tenth.cpu)),
        "at most 15 times; under 1 GiB",
    );
    Ok(())
}

fn cost(bench: &Bench<'_>, nodes: usize) -> Result<Cost> {
    // The server ends when its standard input is closed, also if this function returns early.
    let mut server = Command::new("python3");
    server.arg(root().join("tests/tools/serve_cluster.py")).arg(nodes.to_string());
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut kubeconfig = String::new();
    BufReader::new(server.stdout.take().ok_or("the server has no output")?).read_line(&mut kubeconfig)?;

    let mut doctor = bench.calicogen();
    doctor.args(["doctor", "-o", "json", "--kubeconfig"]).arg(bench.write("doctor.kubeconfig", &kubeconfig)?);
    let answer: Value = serde_json::from_str(&process::output(&mut doctor)?)?;
    let (pool, addresses) = (&answer["pools"][0], nodes * ADDRESSES_PER_NODE);
    if pool["allocated"] != addresses || pool["leaked"] != addresses / 1000 {
        return Err(format!("doctor has miscounted {addresses} addresses:\n{answer:#}").into());
    }
    let cost = measure::median(&mut doctor, 3)?;
    server.wait()?;
    Ok(cost)
}
