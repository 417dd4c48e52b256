//! `policy map` beside network-config-analyzer, and how `can-reach`, `tables` and the reading of flows grow.

use std::path::Path;
use std::process::Command;

use calicogen_host::process::is_installed;

use super::context::{Bench, python};
use super::measure::{self, Cost};
use crate::process;
use crate::task::Result;

const ANALYSER: &str = "network-config-analyzer";

pub(super) fn map(bench: &mut Bench<'_>) -> Result {
    let cluster = bench.generate("cluster.yml", "make_cluster.py", &["1000", "500"])?;
    let mut map = bench.calicogen();
    map.args(["policy", "map", "-o", "json"]).arg(&cluster);
    let ours = measure::median(&mut map, 9)?;
    let (work, target) = ("`policy map`, 1,000 pods and 500 policies", "500 times faster");
    if !is_installed("nca") {
        bench.table.compare(work, ours, ANALYSER, Err("`nca` is not on PATH"), target);
        return Ok(());
    }
    let theirs = bench.scratch.path().join("analysed.txt");
    bench.table.compare(work, ours, ANALYSER, Ok(analyse(&cluster, &theirs)?), target);

    let printed = process::output(bench.calicogen().args(map.get_args()))?;
    let mut compare = python("bench/same_connections.py");
    compare.arg(bench.write("map.json", &printed)?).arg(theirs);
    let agreement = process::output(&mut compare)?.trim().to_owned();
    bench.table.add("the connections in that map", String::new(), ANALYSER.to_owned(), agreement, "the same");
    Ok(())
}

/// It takes minutes, so it runs once, and in the format that spares it the work of minimising its output.
fn analyse(cluster: &Path, output: &Path) -> Result<Cost> {
    let mut nca = Command::new("nca");
    for flag in ["--connectivity", "--pod_list", "--ns_list"] {
        nca.arg(flag).arg(cluster);
    }
    measure::once(nca.args(["--output_format", "txt_no_fw_rules", "--file_out"]).arg(output))
}

pub(super) fn scale(bench: &mut Bench<'_>) -> Result {
    let small = bench.generate("small.yml", "make_cluster.py", &["15000", "1000"])?;
    let large = bench.generate("large.yml", "make_cluster.py", &["150000", "10000"])?;
    // The first frontend may always send DNS queries, so this succeeds at both sizes.
    let can_reach = ["can-reach", "--from", "payments-prod-0/web-0", "--to", "192.0.2.1", "--port", "udp/53"];
    for arguments in [&can_reach[..], &["tables", "-o", "nft"]] {
        let cost = |input| measure::median(bench.calicogen().arg("policy").args(arguments).arg(input), 3);
        let (tenth, whole) = (cost(&small)?, cost(&large)?);
        let work = &format!("`policy {}`, 150,000 pods and 10,000 policies", arguments[0]);
        bench.table.growth(work, tenth, whole, "at most 15 times; under 4 GiB");
    }
    Ok(())
}

pub(super) fn flows(bench: &mut Bench<'_>) -> Result {
    let costs = |count: &str| -> Result<[Cost; 2]> {
        let flows = bench.generate("flows.json", "make_flows.py", &[count])?;
        let mut suggest = bench.calicogen();
        suggest.args(["policy", "suggest", "--enforce", "--flows"]).arg(&flows);
        let policies = bench.write("suggested.yml", &process::output(&mut suggest)?)?;
        // This fails unless the policies allow every flow.
        let mut diff = bench.calicogen();
        diff.args(["policy", "diff", "--flows"]).arg(&flows).arg("--after").arg(policies);
        Ok([measure::median(&mut suggest, 3)?, measure::median(&mut diff, 3)?])
    };
    let (tenths, wholes) = (costs("100000")?, costs("1000000")?);
    for (command, (tenth, whole)) in ["suggest", "diff --flows"].into_iter().zip(tenths.into_iter().zip(wholes)) {
        let work = &format!("`policy {command}`, a million flows of 2,000 workloads");
        bench.table.growth(work, tenth, whole, "at most 12 times; under 256 MiB");
    }
    Ok(())
}
