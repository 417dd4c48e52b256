//! ImageSets: which one the operator reads, and what it must hold.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::calico::document::{Document, Provenance};
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::calico::operator::Installation;
use crate::calico::operator::images::{self, IMAGES, Image, Need};
use crate::calico::project::Project;
use crate::calico::releases::exact_version;
use crate::calico::releases::is_enterprise_image;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::{Version, images as codes};
use crate::text::wording::{listed, nearest, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::WRONG_VERSION, wrong_version),
    Check::project(&codes::UNKNOWN_IMAGE, unknown_image),
    Check::project(&codes::INVALID_DIGEST, invalid_digest),
    Check::project(&codes::MISSING_IMAGE, missing_image),
    Check::project(&codes::IGNORED, ignored),
    Check::project(&codes::DIGEST_UNUSABLE, digest_unusable),
];

/// The name prefixes of the ImageSets that the operator considers. Without an Installation the variant may be either.
fn prefixes(project: &Project) -> &'static [&'static str] {
    match Installation::in_force(project).map(|installation| installation.is_enterprise()) {
        Some(true) => &["enterprise"],
        Some(false) => &["calico"],
        None => &["calico", "enterprise"],
    }
}

/// The sets of open source Calico that the operator considers.
fn considered(project: &Project) -> Vec<&Document> {
    let mut sets: Vec<_> = project.of_kind(Kind::ImageSet).filter(|set| set.name().starts_with("calico")).collect();
    if !sets.is_empty() && !prefixes(project).contains(&"calico") {
        sets.clear();
    }
    sets
}

/// The sets that the operator may read. It never looks into one for another version.
fn in_use(project: &Project) -> impl Iterator<Item = &Document> {
    considered(project).into_iter().filter(|set| images::is_set_for(set.name(), project.settings.version_or_newest()))
}

fn entries(project: &Project) -> impl Iterator<Item = (&Document, Field<'_>)> {
    in_use(project).flat_map(|set| set.spec().get("images").items().map(move |entry| (set, entry)))
}

fn wrong_version(project: &Project, report: &mut ProjectReporter) {
    let Some(set) = considered(project).pop().filter(|_| in_use(project).next().is_none()) else { return };
    let version = project.settings.version_or_newest();
    let wanted = format!("calico-v{}", exact_version(version));
    let help = match set.name().strip_prefix("calico-v").and_then(|tag| tag.parse::<Version>().ok()) {
        Some(named) if named.patch.is_some() && project.settings.version.is_none() => {
            format!(
                "if the cluster runs {named}, say so with `version:` or `--release`; otherwise add a set named `{wanted}`"
            )
        }
        _ => format!("name it after the exact version, such as `{wanted}`"),
    };
    let message =
        format!("the operator of Calico {version} needs its own ImageSet, and {} is not it", quoted(set.name()));
    report.add(set, "metadata.name", message).help(help);
}

fn unknown_image(project: &Project, report: &mut ProjectReporter) {
    if project.settings.version_or_newest().is_unknown() {
        return;
    }
    for (set, entry) in entries(project) {
        let field = entry.get("image");
        let Some(written) = field.as_str() else { continue };
        let is_known = images::of_release(project.release()).any(|image| is_named(image, written));
        if !is_known && !is_enterprise_image(project.release(), written) {
            let message = format!("the operator of Calico {} has no image {}", project.release(), quoted(written));
            report.add(set, field, message).help(help_for_unknown(project, written));
        }
    }
}

fn is_named(image: &Image, written: &str) -> bool {
    written.strip_prefix("calico/") == Some(image.name)
}

/// The image of this release that `written` stands for, ignoring a registry, a path, a tag or a typo.
fn meant_by(project: &Project, written: &str) -> Option<&'static str> {
    let last = written.split('@').next()?.rsplit('/').next()?;
    nearest(last.split(':').next()?, images::of_release(project.release()).map(|image| image.name))
}

fn help_for_unknown(project: &Project, written: &str) -> String {
    if let Some(image) = IMAGES.iter().find(|image| is_named(image, written)) {
        return format!("remove it: this image is in {}", image.releases);
    }
    match meant_by(project, written) {
        Some(name) => format!("write `calico/{name}`, without registry or tag"),
        None if written.contains("operator") => {
            "remove it: the operator's own image is pinned in its Deployment".into()
        }
        None => "`calicogen images --all` lists the release's images".into(),
    }
}

fn invalid_digest(project: &Project, report: &mut ProjectReporter) {
    for (set, entry) in entries(project) {
        let field = entry.get("digest");
        if let Some(digest) = field.as_str().filter(|digest| !digest.starts_with("sha256:")) {
            report
                .add(set, field, format!("{} is not a digest that the operator takes", quoted(digest)))
                .help("write `sha256:` and 64 hexadecimal digits");
        }
    }
}

fn missing_image(project: &Project, report: &mut ProjectReporter) {
    let sets: Vec<_> = in_use(project).collect();
    if sets.is_empty() || project.settings.version_or_newest().is_unknown() {
        return;
    }
    let installation = Installation::in_force(project);
    let need = |image: &'static Image| (image, image.is_needed(project, installation.as_ref()));
    let needs: Vec<_> = images::of_release(project.release()).map(need).collect();

    for set in sets {
        // A misspelled name has been reported already.
        let written = set.spec().get("images").items().filter_map(|entry| entry.get("image").as_str());
        let has: FxHashSet<&str> = written.filter_map(|written| meant_by(project, written)).collect();
        let is_covered =
            |image: &Image| has.contains(image.name) || (image.name == "apiserver" && has.contains("webhooks"));
        let lacking = |wanted: Option<bool>| {
            let is_lacking =
                |(image, need): &&(&Image, _)| *need == wanted && image.need != Need::NativeApi && !is_covered(image);
            listed(needs.iter().filter(is_lacking).map(|(image, _)| format!("`calico/{}`", image.name)), "and")
        };

        let (certain, likely) = (lacking(Some(true)), lacking(None));
        if !certain.is_empty() {
            let also = (!likely.is_empty()).then(|| format!("most Installations need {likely} too"));
            report.add(set, "spec.images", format!("the operator needs a digest for {certain}")).help_if(also);
        } else if !likely.is_empty() {
            let message = format!("most Installations need a digest for {likely}");
            report.add(set, "spec.images", message).only_a_lint();
        }
    }
}

fn ignored(project: &Project, report: &mut ProjectReporter) {
    // The renderer has its own warning for an inventory's set that has no name.
    let is_named = |set: &&Document| set.provenance != Provenance::Rendered || set.origin.get("name").is_some();
    let mut sets = project.of_kind(Kind::ImageSet).filter(is_named).peekable();
    let Some(prefixes) = sets.peek().map(|_| prefixes(project)) else { return };
    for set in sets.filter(|set| !prefixes.iter().any(|prefix| set.name().starts_with(prefix))) {
        let help = match prefixes {
            ["enterprise"] => "name it `enterprise-` and the exact version".to_owned(),
            _ => format!(
                "name it after the exact version, such as `calico-v{}`",
                exact_version(project.settings.version_or_newest())
            ),
        };
        let message = format!("the operator ignores an ImageSet named {}, and pulls by tag", quoted(set.name()));
        report.add(set, "metadata.name", message).help(help);
    }
}

fn digest_unusable(project: &Project, report: &mut ProjectReporter) {
    let mut first_digests = FxHashMap::default();
    for (set, entry) in entries(project) {
        let (image, field) = (entry.get("image").as_str(), entry.get("digest"));
        let Some(digits) = field.as_str().and_then(|digest| digest.strip_prefix("sha256:")) else { continue };
        let first = first_digests.entry((set.name(), image)).or_insert_with(|| field.clone());

        if digits.len() != 64 || !digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) {
            report.add(set, field, "no runtime can pull this: a digest has 64 hexadecimal digits in lower case");
        } else if first.value() != field.value() {
            report
                .add(set, field, "this digest is never used")
                .label(set.place(&*first), "the image is pinned here first");
        }
    }
}
