//! `doctor` at Kubernetes' largest supported size, and at a tenth of it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use super::context::{Bench, python};
use super::measure::{self, Cost};
use crate::process;
use crate::task::Result;

const ADDRESSES_PER_NODE: usize = 30;

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    let (tenth, whole) = (cost(bench, 500)?, cost(bench, 5000)?);
    let work = "`doctor`, 5,000 nodes and 150,000 addresses";
    bench.table.growth(work, tenth, whole, "at most 15 times; under 1 GiB");
    Ok(())
}

fn cost(bench: &Bench<'_>, nodes: usize) -> Result<Cost> {
    // The server ends when its standard input is closed, also if this function returns early.
    let mut server = python("tools/serve_cluster.py");
    let mut server = server.arg(nodes.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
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
