//! `bgp map` at Kubernetes' largest supported size, and at a tenth of it.

use super::context::Bench;
use super::measure;
use crate::task::Result;

/// A design of tests/tools/make_site.py, the format of its map, and how the table calls the design.
const CASES: [(&str, &str, &str); 4] = [
    ("reflectors", "json", "with three reflectors"),
    ("racks", "json", "with two reflectors for each rack of 50"),
    ("racks", "text", "with two reflectors for each rack of 50"),
    ("mesh", "text", "in a full mesh"),
];

pub(super) fn run(bench: &mut Bench<'_>) -> Result {
    for (design, format, words) in CASES {
        let cost = |nodes| {
            let site = bench.generate("site.yml", "make_site.py", &[design, nodes])?;
            measure::median(bench.calicogen().args(["bgp", "map", "-o", format]).arg(site), 9)
        };
        let (tenth, whole) = (cost("500")?, cost("5000")?);
        let work = &format!("`bgp map -o {format}`, 5,000 nodes {words}");
        bench.table.growth(work, tenth, whole, "at most 15 times; under 1 GiB");
    }
    Ok(())
}
