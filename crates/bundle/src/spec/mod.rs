//! The bundle spec: sources, the targets made of them, protection and recorded exceptions.

mod location;
mod raw;
mod source;
mod targets;

use std::collections::BTreeMap;

use calicogen_core::wording::{did_you_mean, listed, quoted};
use calicogen_core::yaml::Reader;
use calicogen_core::{Diagnostic, Origin, Path, Place, typed};
use targets::Targets;

use crate::bundle::{Bundle, Conflict};
use crate::compare::Exception;
use crate::crd::Crd;
use crate::protect::Protection;
use crate::rules;

pub use location::{Base, CALICO_MANIFEST, Chart, Location};
pub use source::Source;
pub use targets::ALL;

/// A spec whose names all resolve.
#[derive(Clone, Debug)]
pub struct Spec {
    /// The sources, by name.
    pub sources: BTreeMap<String, Source>,
    /// The changes that are accepted in an upgrade.
    pub exceptions: Vec<Exception>,
    targets: Targets,
    protect: Vec<Protection>,
    origin: Origin,
}

impl Spec {
    /// Reads a spec and checks all that can be checked without fetching anything.
    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self, Vec<Diagnostic>> {
        let typed::Typed { value: written, origin } = typed::read::<raw::Spec>(name, bytes)?;
        let targets = Targets::new(written.targets, written.sources.keys().cloned().collect());
        let mut diagnostics = targets.diagnostics(&origin);
        let mut sources = BTreeMap::new();
        for (name, source) in written.sources {
            match Source::new(&name, source, &origin) {
                Ok(source) => {
                    sources.insert(name, source);
                }
                Err(more) => diagnostics.extend(more),
            }
        }
        if !diagnostics.is_empty() {
            diagnostics.sort_by_key(|fault| (fault.line, fault.column));
            return Err(diagnostics);
        }
        let protect = written.protect.unwrap_or_else(|| Protection::ALL.to_vec());
        Ok(Self { sources, exceptions: written.exceptions, targets, protect, origin })
    }

    /// Whether a file is meant as a spec rather than as manifests: it starts with `sources` and no `kind`.
    pub fn is_spec(bytes: &[u8]) -> bool {
        let Ok(source) = calicogen_core::Source::decode("", bytes.to_vec()) else { return false };
        let first = Reader::new(&source, 0).next().and_then(Result::ok);
        first.is_some_and(|tree| tree.root.entry("sources").is_some() && tree.root.entry("kind").is_none())
    }

    /// The names of the targets, `all` among them.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.targets.names()
    }

    /// The sources of a target, each once and by name. A source's own name is a target too.
    pub fn sources_of(&self, target: &str) -> Result<Vec<&Source>, Box<Diagnostic>> {
        let Some(names) = self.targets.flatten(target) else {
            let known = self.targets().chain(self.sources.keys().map(String::as_str));
            let help = did_you_mean(target, known)
                .unwrap_or_else(|| format!("its targets are {}", listed(self.targets(), "and")));
            let message = format!("the spec has no target or source {}", quoted(target));
            return Err(Box::new(
                Diagnostic::new(&rules::UNKNOWN_TARGET, message).at(self.place("targets")).help(help),
            ));
        };
        Ok(names.into_iter().filter_map(|name| self.sources.get(name)).collect())
    }

    /// Merges the CRDs that these sources gave, and adds the spec's labels, annotations and protection.
    pub fn assemble(&self, crds: BTreeMap<String, Vec<Crd>>) -> Result<Bundle, Vec<Diagnostic>> {
        let placed = |conflicts: Vec<Conflict>| conflicts.iter().map(|conflict| self.placed(conflict)).collect();
        let mut bundle = Bundle::merge(crds).map_err::<Vec<_>, _>(placed)?;
        for (crd, names) in bundle.crds_mut() {
            // Backwards, so that the earlier source holds here as it does in the merge.
            for source in names.iter().rev().filter_map(|name| self.sources.get(name)) {
                source.add_metadata(crd);
            }
            for protection in &self.protect {
                protection.add_to(crd);
            }
        }
        Ok(bundle)
    }

    pub(crate) fn place(&self, path: &str) -> Place {
        self.origin.place(&Path::parse(path))
    }

    fn placed(&self, conflict: &Conflict) -> Diagnostic {
        let [first, second] = conflict.sources.each_ref().map(|name| Path::parse("sources").join(name.as_str()));
        let diagnostic = conflict.diagnostic().at(self.origin.key_place(&second));
        if first == second {
            return diagnostic;
        }
        diagnostic
            .label(self.origin.key_place(&first), "the other comes from here")
            .help("`exclude` it from one of them, or build a target that holds only one")
    }
}
