//! `validate` on a large repository, beside `validate` on its Calico files alone and a `grep` of it all.

use std::process::Command;

use super::context::{Bench, python};
use super::{measure, table};
use crate::process;
use crate::task::Result;

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    for (mix, others) in [("mixed", "code, charts and manifests"), ("workloads", "Deployments and Services")] {
        let folder = bench.scratch.path().join(mix);
        process::output(python("tools/make_repository.py").arg(&folder).args([mix, "19900", "100"]))?;
        let whole = measure::median(bench.calicogen().arg("validate").arg(&folder), 7)?;
        let ours = measure::median(bench.calicogen().arg("validate").arg(folder.join("network")), 7)?;
        let grep = measure::median(Command::new("grep").args(["-r", "calico"]).arg(&folder), 7)?;
        bench.table.add(
            &format!("`validate`, 100 files of Calico's among 19,900 of {others}"),
            table::cpu_and_memory(whole),
            format!("those 100 alone: {}; `grep -r calico`: {}", table::time(ours.cpu), table::time(grep.cpu)),
            format!("{} times the two together", table::ratio(whole.cpu, ours.cpu + grep.cpu)),
            "at most 3 times, and 100 MiB",
        );
    }
    Ok(())
}
