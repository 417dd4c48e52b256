//! The CRDs that an argument of `crds diff`, `crds apply` or `validate --crds` stands for.

use std::path::Path;

use calicogen_bundle::compare::{Exception, Upgrade, compare_all};
use calicogen_bundle::spec::{ALL, CALICO_MANIFEST};
use calicogen_bundle::{Bundle, Conflict, Crd, Spec, read_crds, rules};
use calicogen_core::Diagnostic;

use super::fetcher::Fetcher;
use super::{Error, Result, SpecFile};
use crate::download::{Location, ReleaseFile};
use crate::load;

/// CRDs, and the exceptions of the spec that they came from.
#[derive(Debug, Default)]
pub struct Loaded {
    /// The CRDs of all inputs, merged.
    pub bundle: Bundle,
    is_from_spec: bool,
    /// Empty unless a spec was among the inputs.
    pub exceptions: Vec<Exception>,
}

impl Fetcher {
    fn read_all(&self, inputs: &[impl AsRef<str>], target: Option<&str>) -> Result<Loaded> {
        let mut loading = Loading { fetcher: self, target, parts: Vec::new(), exceptions: None };
        Error::gather(inputs.iter().map(|input| loading.add(input.as_ref())))?;
        let as_findings = |conflicts: Vec<Conflict>| conflicts.iter().map(Conflict::diagnostic).collect::<Vec<_>>();
        let bundle = Bundle::merge(loading.parts).map_err(as_findings)?;
        let is_from_spec = loading.exceptions.is_some();
        Ok(Loaded { bundle, is_from_spec, exceptions: loading.exceptions.unwrap_or_default() })
    }

    /// The CRDs of all `inputs` together.
    ///
    /// An input is a locked spec (of which `target` is taken, by default `all`), a file, a folder, a URL, `-` for
    /// stdin, or `calico:VERSION` with an optional `/FILE`.
    pub fn load(&self, inputs: &[impl AsRef<str>], target: Option<&str>) -> Result<Loaded> {
        let loaded = self.read_all(inputs, target)?;
        require_spec_for_target(target, loaded.is_from_spec)?;
        Ok(loaded)
    }

    /// What going from the input `old` to the input `new` would break.
    ///
    /// The exceptions are those of `new` if it is a spec, and those of the spec at `exceptions`.
    pub fn compare(&self, old: &str, new: &str, target: Option<&str>, exceptions: Option<&Path>) -> Result<Upgrade> {
        let (old, mut new) = (self.read_all(&[old], target)?, self.read_all(&[new], target)?);
        require_spec_for_target(target, old.is_from_spec || new.is_from_spec)?;
        if let Some(path) = exceptions {
            new.exceptions.extend(SpecFile::open(path, self)?.spec.exceptions);
        }
        Ok(Upgrade::new(compare_all(old.bundle.crds(), new.bundle.crds()), &new.exceptions))
    }

    pub(super) fn read(&self, location: &Location) -> Result<Vec<u8>> {
        self.downloader.fetch_uncached(location).map_err(Error::failed)
    }
}

struct Loading<'a> {
    fetcher: &'a Fetcher,
    target: Option<&'a str>,
    parts: Vec<(String, Vec<Crd>)>,
    /// `None` until a spec is met.
    exceptions: Option<Vec<Exception>>,
}

impl Loading<'_> {
    fn add(&mut self, input: &str) -> Result<()> {
        if input == "-" {
            let bytes = load::bytes(Path::new(input)).map_err(Error::failed)?;
            return self.add_files("<stdin>", [("<stdin>".to_owned(), bytes)]);
        }
        if let Some(release) = input.strip_prefix("calico:").filter(|_| !Path::new(input).exists()) {
            return self.add_files(input, [(input.to_owned(), self.release_file(release)?)]);
        }
        let location = Location::parse(input).map_err(Error::failed)?;
        let name = location.to_string();
        match &location {
            Location::Path(folder) if folder.is_dir() => {
                let paths = load::inputs_under(folder).map_err(Error::failed)?.into_iter().map(Location::Path);
                let files = paths.map(|file| Ok((file.to_string(), self.fetcher.read(&file)?)));
                self.add_files(&name, files.collect::<Result<Vec<_>>>()?)
            }
            Location::Path(path) => match self.fetcher.read(&location)? {
                bytes if Spec::is_spec(&bytes) => self.add_spec(path, bytes),
                bytes => self.add_files(&name, [(name.clone(), bytes)]),
            },
            Location::Url(_) => self.add_files(&name, [(name.clone(), self.fetcher.read(&location)?)]),
        }
    }

    fn release_file(&self, release: &str) -> Result<Vec<u8>> {
        let (version, name) = release.split_once('/').unwrap_or((release, CALICO_MANIFEST));
        ReleaseFile::known(version, name).map_err(Error::failed)?;
        let candidates = ReleaseFile::matching(version, name);
        let found = self.fetcher.downloader.fetch_newest(&candidates, self.fetcher.mirror.as_ref());
        found.map(|(_, bytes)| bytes).map_err(Error::failed)
    }

    fn add_spec(&mut self, path: &Path, bytes: Vec<u8>) -> Result<()> {
        let file = SpecFile::from_bytes(path, bytes, self.fetcher)?;
        let bundle = file.build(self.target.unwrap_or(ALL))?;
        self.parts.push((path.display().to_string(), bundle.crds().cloned().collect()));
        self.exceptions.get_or_insert_default().extend(file.spec.exceptions);
        Ok(())
    }

    /// An input without a CRD is an error: a comparison with the wrong file would otherwise find nothing to lose.
    fn add_files(&mut self, input: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<()> {
        let read = |(name, bytes): (String, Vec<u8>)| Ok((name.clone(), read_crds(&name, bytes)?));
        let parts = Error::gather(files.into_iter().map(read))?;
        if parts.iter().all(|(_, crds)| crds.is_empty()) {
            return Err(Diagnostic::new(&rules::NO_CRDS, format!("{input} holds no CRD")).in_file(input).into());
        }
        self.parts.extend(parts);
        Ok(())
    }
}

fn require_spec_for_target(target: Option<&str>, has_spec: bool) -> Result<()> {
    match target {
        Some(target) if !has_spec => {
            Err(Error::failed(format!("the target `{target}` needs a bundle spec, and none is given")))
        }
        _ => Ok(()),
    }
}
