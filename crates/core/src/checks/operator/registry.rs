//! Where the operator pulls its images from.

use crate::calico::operator::Installation;
use crate::calico::operator::images::Naming;
use crate::checks::check::{Check, Reporter};
use crate::codes::images as codes;
use crate::text::wording::quoted;

pub(super) const CHECKS: &[Check] = &[Check::installation(&codes::INVALID_IMAGE_REFERENCE, invalid_image_reference)];

fn invalid_image_reference(installation: &Installation<'_>, report: &mut Reporter) {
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
            report.add(installation.field(key), message).help(help);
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
