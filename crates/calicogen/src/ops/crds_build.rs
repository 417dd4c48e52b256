//! The CRDs of a bundle: as data, or written to a file or a folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::common::fields::locations;
use super::common::{Context, Error, Fetching, Result};
use crate::crds::{self, Bundle, Fetcher, Output, SpecFile};
use crate::wording::counted;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    #[serde(rename = "..fetching")]
    pub fetching: Fetching,
    /// A locked spec. A damaged entry of the cache is then an error, and is not fetched again.
    pub spec: Option<PathBuf>,
    /// In place of `spec`: any inputs that `crds apply` takes.
    #[serde(deserialize_with = "locations")]
    pub crds: Vec<String>,
    pub target: Option<String>,
    pub out_dir: Option<PathBuf>,
    pub out_file: Option<PathBuf>,
    pub check: bool,
    /// Like `check`, but a stale file is no error.
    pub dry_run: bool,
}

pub enum Answer {
    Crds(Bundle),
    Output { changed: bool, summary: String },
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Crds(bundle) => serializer.collect_seq(bundle.crds().map(|crd| crd.value())),
            Self::Output { changed, summary } => json!({"changed": changed, "summary": summary}).serialize(serializer),
        }
    }
}

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    let (fetcher, target) = (request.fetching.fetcher(context)?, request.target.as_deref());
    let bundle = match (&request.spec, request.crds.is_empty()) {
        (Some(spec), true) => {
            SpecFile::open(spec, &Fetcher { repair: false, ..fetcher })?.build(target.unwrap_or(crds::ALL))?
        }
        (None, false) => fetcher.load(&request.crds, target)?.bundle,
        (None, true) => return Err(Error::Missing("crds")),
        (Some(_), false) => return Err(Error::Usage("the request has both `spec` and `crds`".to_owned())),
    };
    let (output, path) = match (&request.out_dir, &request.out_file) {
        (Some(folder), None) => (Output::folder(&bundle, folder), folder.display()),
        (None, Some(file)) => (Output::file(&bundle, file), file.display()),
        (None, None) if !request.check => return Ok(Answer::Crds(bundle)),
        _ => return Err(Error::Usage("the request needs one of `out_dir` and `out_file`".to_owned())),
    };
    let crds = counted(bundle.crds().len(), "CRD");
    if !request.check && !request.dry_run {
        let changed = output.write()?;
        let summary = format!("{crds} in {path}, {} changed", counted(changed, "file"));
        return Ok(Answer::Output { changed: changed > 0, summary });
    }
    let stale = output.staleness()?;
    let changed = !stale.is_empty();
    if request.check {
        context.diagnostics.extend(stale);
    }
    let summary = format!("{path} is {}, with {crds}", if changed { "stale" } else { "up to date" });
    Ok(Answer::Output { changed, summary })
}
