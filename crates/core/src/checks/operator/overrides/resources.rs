//! A container's requests and limits.

use super::validator::Validator;
use crate::calico::field::Field;
use crate::calico::names;
use crate::checks::operator::quantity::Quantity;
use crate::text::wording::{quoted, shown};

impl Validator<'_, '_> {
    pub(super) fn resources(&mut self, resources: &Field<'_>) {
        let (limits, requests) = (resources.get("limits"), resources.get("requests"));
        for (name, amount) in limits.entries().chain(requests.entries()) {
            self.resource(name, &amount);
        }
        for (name, request) in requests.entries() {
            self.request_against_limit(name, &request, &limits.get(name));
        }
    }

    fn resource(&mut self, name: &str, field: &Field<'_>) {
        if !is_resource_name(name) {
            let known = "`cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or `DOMAIN/NAME`";
            self.add(field, format!("{} is not a resource of a container; those are {known}", quoted(name)));
        }
        match Quantity::of(field) {
            Some(amount) if amount.nanos < 0 => self.add(field, "a resource's amount cannot be negative"),
            Some(amount) if is_extended(name) && !amount.is_whole() => {
                self.add(field, format!("{} comes in whole numbers only", quoted(name)));
            }
            Some(amount) if is_extended(name) && amount.overflows_thousandths() => {
                self.add(field, format!("this is more of {} than the operator can count", quoted(name)));
            }
            _ => {}
        }
    }

    fn request_against_limit(&mut self, name: &str, request: &Field<'_>, limit: &Field<'_>) {
        let (Some(requested), Some(most)) = (Quantity::of(request), Quantity::of(limit)) else { return };
        let can_be_overcommitted = !is_extended(name) && !name.starts_with("hugepages-");
        let relation = match requested.nanos.cmp(&most.nanos) {
            std::cmp::Ordering::Greater => "is above",
            std::cmp::Ordering::Less if !can_be_overcommitted => "must equal",
            _ => return,
        };
        let [requested, most] = [request.value(), limit.value()].map(|amount| amount.map(shown).unwrap_or_default());
        let message = format!("the request of {requested} for {} {relation} the limit of {most}", quoted(name));
        self.report.add(request, message).label_field(limit, "the limit");
    }
}

/// Whether a resource is a device or the like, which Kubernetes itself does not define.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn is_resource_name(name: &str) -> bool {
    let is_known = match name {
        "cpu" | "memory" | "ephemeral-storage" => true,
        // Quotas put `requests.` before an extended resource's name, and that must be a name too.
        _ if is_extended(name) => {
            !name.starts_with("requests.") && names::check_qualified(&format!("requests.{name}")).is_ok()
        }
        _ => name.contains('/') || name.starts_with("hugepages-"),
    };
    is_known && names::check_qualified(name).is_ok()
}
