//! Each shape of `tests/tools/shapes.py` at two sizes, to show that no input costs much more than its size.

use super::context::{Bench, python};
use super::{measure, table};
use crate::process;
use crate::task::Result;

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    for shape in process::output(&mut python("tools/shapes.py"))?.lines() {
        let cost = |size| {
            let (input, mut command) = (bench.generate("shape.yml", "shapes.py", &[shape, size])?, bench.calicogen());
            match shape {
                "crd" | "crds" => command.args(["crds", "diff"]).arg(&input),
                "nomad_hosts" | "nomad_nets" => command.args(["nomad", "plan", "--dry-run"]),
                _ => command.arg("validate"),
            };
            // Exit status 1 means findings, which some shapes are made of.
            measure::median_accepting(command.arg(input), 3, &[0, 1])
        };
        let (tenth, whole) = (cost("1000")?, cost("10000")?);
        bench.table.add(
            &format!("shape `{shape}`, 10,000"),
            table::time(whole.cpu),
            format!("a tenth of the input: {}", table::time(tenth.cpu)),
            format!("{} times the time", table::ratio(whole.cpu, tenth.cpu)),
            "at most 15 times",
        );
    }
    Ok(())
}
