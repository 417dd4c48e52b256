//! What several checks of the operator's kinds have in common.

use crate::calico::field::Field;
use crate::calico::net::Cidr;
use crate::calico::operator::Installation;
use crate::checks::check::Reporter;
use crate::text::wording::quoted;

/// Reports each entry of a list of ranges that does not parse.
pub(super) fn check_cidrs(list: &Field<'_>, report: &mut Reporter) {
    for entry in list.items() {
        if let Some(text) = entry.as_str()
            && let Err(error) = Cidr::parse(text)
        {
            report.add(entry, format!("{} is not a CIDR: {error}", quoted(text)));
        }
    }
}

/// A setting's value for a message, saying so where the user did not write it.
pub(super) fn value_or_default(field: &Field<'_>, value: impl std::fmt::Display) -> String {
    if field.is_set() { value.to_string() } else { format!("{value} (the default)") }
}

/// "the CNI plugin is AmazonVPC", and why if it is the provider's default.
pub(super) fn cni_in_words(installation: &Installation<'_>) -> String {
    let (cni, provider) = (installation.cni(), installation.provider());
    if installation.field("cni.type").is_set() || provider.is_empty() {
        format!("the CNI plugin is {cni}")
    } else {
        format!("the CNI plugin is {cni} (the default on {provider})")
    }
}
