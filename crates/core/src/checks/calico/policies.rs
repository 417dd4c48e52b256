//! The fields of a policy outside its rules.

use crate::calico::Resource;
use crate::calico::field::Field;
use crate::calico::kind::Kind;
use crate::checks::check::{Check, Reporter};
use crate::codes::{Release, policies as codes};

pub(super) const CHECKS: &[Check] = &[
    Check::resource(&codes::PRE_DNAT_UNTRACKED, Kind::GLOBAL_POLICIES, pre_dnat_untracked),
    Check::resource(&codes::PRE_DNAT_EGRESS, Kind::GLOBAL_POLICIES, pre_dnat_egress),
    Check::resource(&codes::APPLY_ON_FORWARD_NEEDED, Kind::GLOBAL_POLICIES, apply_on_forward_needed),
    Check::resource(&codes::STAGED_DELETE_WITH_SPEC, Kind::STAGED_POLICIES, staged_delete_with_spec),
];

fn pre_dnat_untracked(resource: &Resource, report: &mut Reporter) {
    let (pre_dnat, untracked) = (resource.spec.get("preDNAT"), resource.spec.get("doNotTrack"));
    if pre_dnat.is_true() && untracked.is_true() {
        report
            .clash(&untracked, &pre_dnat)
            .layer(resource.crd_since(Release::V3_32))
            .help("keep one, or write two policies");
    }
}

fn pre_dnat_egress(resource: &Resource, report: &mut Reporter) {
    let pre_dnat = resource.spec.get("preDNAT");
    if !pre_dnat.is_true() {
        return;
    }
    let rules = Some(resource.spec.get("egress")).filter(Field::is_set);
    for field in rules.into_iter().chain(resource.spec.get("types").items().filter(|item| item.is("Egress"))) {
        report
            .add(&field, "a `preDNAT` policy applies to ingress only")
            .label_field(&pre_dnat, "`preDNAT` is set here")
            .layer(resource.crd_since(Release::V3_32))
            .help("move egress to a policy without `preDNAT`");
    }
}

/// The field `preDNAT` or `doNotTrack`, if one is on.
pub(super) fn host_option<'a>(resource: &Resource<'a>) -> Option<Field<'a>> {
    resource.policy().host_option().map(|option| resource.spec.get(option.key()))
}

fn apply_on_forward_needed(resource: &Resource, report: &mut Reporter) {
    let forward = resource.spec.get("applyOnForward");
    if let Some(option) = host_option(resource).filter(|_| !forward.is_true()) {
        report
            .add(&forward, format!("`{}` needs `applyOnForward: true`", option.name()))
            .label_field(&option, format!("`{}` is set here", option.name()))
            .layer(resource.crd_since(Release::V3_32))
            .help("set it, and mind that the policy then applies to traffic for this host's pods too");
    }
}

pub(super) fn is_staged_deletion(resource: &Resource) -> bool {
    resource.kind.is_staged() && resource.policy().is_staged_deletion()
}

fn staged_delete_with_spec(resource: &Resource, report: &mut Reporter) {
    if !is_staged_deletion(resource) {
        return;
    }
    // Calico compares with Go's zero values, and an empty list is not one. It clears `types` itself.
    let is_zero = |field: &Field| {
        field.is("") || field.as_bool() == Some(false) || (field.as_map().is_some() && field.entries().next().is_none())
    };
    let mut others = resource.spec.entries().filter(|(key, _)| !["stagedAction", "tier", "types"].contains(key));
    if let Some((key, field)) = others.find(|(_, field)| !is_zero(field)) {
        report
            .add(&field, format!("a staged deletion cannot have `{key}`"))
            .label_field(resource.spec.get("stagedAction"), "the action is set here")
            .help("keep only `stagedAction` and the tier");
    }
}
