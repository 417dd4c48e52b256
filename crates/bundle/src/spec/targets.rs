//! Targets: lists of sources and of other targets.

use std::collections::{BTreeMap, BTreeSet};

use calicogen_core::wording::{did_you_mean, quoted};
use calicogen_core::{Diagnostic, Origin, Path};

use crate::rules;

#[derive(Clone, Debug)]
pub(super) struct Targets {
    members: BTreeMap<String, Vec<String>>,
    sources: BTreeSet<String>,
    all_is_implied: bool,
}

impl Targets {
    pub(super) fn new(mut members: BTreeMap<String, Vec<String>>, sources: BTreeSet<String>) -> Self {
        let all_is_implied = !members.contains_key(ALL);
        members.entry(ALL.to_owned()).or_insert_with(|| sources.iter().cloned().collect());
        Self { members, sources, all_is_implied }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    /// The sources that `name` stands for, unless it is neither a target nor a source.
    pub(super) fn flatten(&self, name: &str) -> Option<BTreeSet<&str>> {
        let Some((target, _)) = self.members.get_key_value(name) else {
            return self.sources.get(name).map(|source| BTreeSet::from([source.as_str()]));
        };
        let mut sources = BTreeSet::new();
        let mut seen = BTreeSet::from([target.as_str()]);
        let mut pending = vec![target.as_str()];
        while let Some(target) = pending.pop() {
            for member in self.members_of(target) {
                if !self.means_target(member, target) {
                    sources.insert(member.as_str());
                } else if seen.insert(member) {
                    pending.push(member);
                }
            }
        }
        Some(sources)
    }

    /// Names that stand for nothing, and cycles.
    pub(super) fn diagnostics(&self, spec: &Origin) -> Vec<Diagnostic> {
        let place = |target: &str, index: usize| spec.place(&Path::parse("targets").join(target).join(index));
        let mut diagnostics = Vec::new();
        for (target, members) in &self.members {
            for (index, member) in members.iter().enumerate() {
                if !self.members.contains_key(member) && !self.sources.contains(member) {
                    let message = format!("{} is neither a source nor a target", quoted(member));
                    let mut fault = Diagnostic::new(&rules::UNKNOWN_TARGET, message).at(place(target, index));
                    fault.help = did_you_mean(member, self.sources.iter().map(String::as_str).chain(self.names()));
                    diagnostics.push(fault);
                }
            }
        }
        let mut finished = BTreeSet::new();
        for start in self.names() {
            if let Some(Cycle { names, closed_by: (target, index) }) = self.cycle_from(start, &mut finished) {
                let message = format!("the targets form a cycle: {}", names.join(" -> "));
                let fault = Diagnostic::new(&rules::TARGET_CYCLE, message).at(place(target, index));
                diagnostics.push(fault.help("move what they share into a target of its own"));
            }
        }
        diagnostics
    }

    fn members_of(&self, target: &str) -> &[String] {
        self.members.get(target).map(Vec::as_slice).unwrap_or_default()
    }

    /// A target may share its name with a source. In its own list, and in the implied `all`, the source is meant.
    fn means_target(&self, member: &str, within: &str) -> bool {
        let prefers_source = member == within || (within == ALL && self.all_is_implied);
        self.members.contains_key(member) && !(prefers_source && self.sources.contains(member))
    }

    /// Walks depth first, with a stack of its own because a chain of targets may be of any length.
    fn cycle_from<'a>(&'a self, start: &'a str, finished: &mut BTreeSet<&'a str>) -> Option<Cycle<'a>> {
        let mut trail: Vec<(&str, usize)> = if finished.contains(start) { Vec::new() } else { vec![(start, 0)] };
        let mut entered = BTreeSet::from([start]);
        while let Some((target, index)) = trail.pop() {
            let Some(member) = self.members_of(target).get(index) else {
                finished.insert(target);
                continue;
            };
            trail.push((target, index + 1));
            if !self.means_target(member, target) || finished.contains(member.as_str()) {
                continue;
            }
            if !entered.insert(member) {
                finished.extend(entered);
                let around = trail.iter().map(|&(name, _)| name).skip_while(|name| name != member);
                return Some(Cycle { names: around.chain([member.as_str()]).collect(), closed_by: (target, index) });
            }
            trail.push((member, 0));
        }
        None
    }
}

struct Cycle<'a> {
    /// The targets of the cycle, with the first repeated at the end.
    names: Vec<&'a str>,
    /// The target and the position in its list.
    closed_by: (&'a str, usize),
}

/// The target that holds every source, unless the spec says otherwise.
pub const ALL: &str = "all";
