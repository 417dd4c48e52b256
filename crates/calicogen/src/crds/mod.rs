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
mod check;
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
pub use check::check;
pub use error::{Error, Result};
pub use fetcher::Fetcher;
pub use input::Loaded;
pub use output::Output;
pub use spec_file::SpecFile;
