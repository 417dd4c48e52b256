//! CRD bundles: locking a spec's sources, building its targets, judging upgrades, and applying them.
//!
//! ```no_run
//! use calicogen::crds::{Fetcher, SpecFile};
//!
//! let fetcher = Fetcher::default();
//! let bundle = SpecFile::open("crds.yml".as_ref(), &fetcher)?.build("bootstrap")?;
//! print!("{}", bundle.to_yaml());
//! # Ok::<(), calicogen::crds::Error>(())
//! ```

#[cfg(feature = "cluster")]
mod apply;
mod error;
mod fetch;
mod fetcher;
mod input;
mod output;
mod spec_file;

#[cfg(feature = "cluster")]
pub use apply::{Action, Applied, ApplyOptions, Changed, apply};
pub use calicogen_bundle::compare::{Change, ChangeKind, Effect, Upgrade};
pub use calicogen_bundle::spec::ALL;
pub use calicogen_bundle::{Bundle, Crd, Lock, Locking, Update};
pub use error::{Error, Result};
pub use input::Loaded;
pub use output::Output;
pub use spec_file::SpecFile;

use crate::{Checked, Inputs, Overrides, Provenance, pipeline};
pub use fetcher::Fetcher;

/// Like [`crate::check`], with `crds` as the judge of the layer `crd` for every kind that they define.
pub fn check(inputs: Inputs, overrides: &Overrides, crds: &Bundle) -> Checked {
    let mut judged = Vec::new();
    let mut checked = pipeline::check_after(inputs, overrides, |project, report| {
        judged = calicogen_bundle::check_objects(crds, &project.documents, report);
    });
    // Whatever their kind, these have been checked, and so are not among the manifests that were passed over.
    for index in judged {
        let document = &mut checked.project.documents[index];
        if document.kind().is_none() {
            document.provenance = Provenance::PassedThrough;
        }
    }
    checked
}
