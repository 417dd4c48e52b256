//! Where the operator pulls its images from.

use super::{LINT, each_installation};
use crate::check::{Check, Report, Rule};
use crate::operator::Installation;
use crate::operator::images::Naming;
use crate::wording::quoted;

pub(super) const RULES: &[&Rule] = &[&INVALID_IMAGE_REFERENCE];

const INVALID_IMAGE_REFERENCE: Rule = Rule {
    code: "invalid-image-reference",
    summary: "`registry`, `imagePath` or `imagePrefix` leads to references that no runtime can pull.",
    explanation: "The operator builds `REGISTRY/PATH/PREFIXname:TAG` without looking at the parts. With a scheme such \
                  as `https://`, a capital letter outside the host, or before 3.32 a slash at either end of \
                  `imagePath`, every pod stays in InvalidImageName. `calicogen images` prints the references.",
    fires: "installation:\n  registry: https://registry.example.com/\n",
    passes: "installation:\n  registry: registry.example.com:5000/\n",
    check: Check::Project(|project, report| each_installation(project, report, invalid_image_reference)),
    ..LINT
};

fn invalid_image_reference(installation: &Installation<'_>, report: &mut Report) {
    let (Naming { registry, path, prefix }, none) = (Naming::of(installation), Naming::default());
    let parts = [
        ("registry", Naming { registry, ..none }),
        ("imagePath", Naming { path, ..none }),
        ("imagePrefix", Naming { prefix, ..none }),
    ];
    for (key, naming) in parts.into_iter().filter(|(_, naming)| *naming != none) {
        let repository = naming.rewrite("quay.io/calico/node", installation.release());
        if !is_repository(&repository) {
            let has_scheme = naming.registry.is_some_and(|registry| registry.contains("://"));
            let help =
                if has_scheme { "leave the scheme out" } else { "use lower case, and single slashes between names" };
            let message = format!("this leads to the image {}, which is not a valid name", quoted(&repository));
            report.add(installation.document, installation.field(key), message).help(help);
        }
    }
}

/// Whether `text` is a host and a path, by the grammar of image references.
fn is_repository(text: &str) -> bool {
    let Some((authority, path)) = text.split_once('/') else { return false };
    let (host, port) = authority.rsplit_once(':').filter(|_| !authority.ends_with(']')).unwrap_or((authority, "0"));
    let is_host = host.starts_with('[') || host.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    is_host && port.parse::<u16>().is_ok() && path.split('/').all(is_path_component)
}

fn is_path_component(part: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    part.starts_with(is_plain) && part.ends_with(is_plain) && part.chars().all(|c| is_plain(c) || "._-".contains(c))
}
