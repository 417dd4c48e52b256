//! Gives up a shared object, such as the default FelixConfiguration, which a prune must not delete.

use calicogen_core::calico::{fill_client_defaults, tiers};
use calicogen_core::{CALICO_API, Kind};
use serde_json::json;

use super::desired::{DesiredObject, Purpose};
use super::operator_felix;
use super::predict::{Prediction, Predictor};
use crate::error::Result;
use crate::labels::{FIELDS_ANNOTATION, INVENTORY_LABEL, SHARED_ANNOTATION};
use crate::merge::merge;
use crate::object::{Object, bare};
use crate::ownership::{self, HANDOVER_MANAGER};
use crate::route::{Live, Route};

impl Predictor<'_> {
    /// Takes the inventory's fields out of an object that stays. `None` if it has none.
    pub(crate) async fn hand_over(&self, route: &Route, live: &Live) -> Result<Option<Prediction>> {
        let view = live.view();
        let mut nothing = bare(view.api_version(), view.kind(), view.name());
        nothing.set_entry("/metadata", "namespace", Some(view.namespace()).filter(|namespace| !namespace.is_empty()));
        let mut remainder = if view.api_version() == CALICO_API {
            let fixed = tiers::BUILT_IN.iter().chain(tiers::OF_THE_OPERATOR).find(|tier| tier.name == view.name());
            nothing["spec"] = match fixed.filter(|_| view.is(Kind::Tier)) {
                Some(tier) => json!({"order": tier.order, "defaultAction": tier.default_action}),
                None => json!({}),
            };
            if view.is(Kind::FelixConfiguration) {
                let has_bpf = operator_felix::installation_has_bpf(self.desired_state, self.survey);
                operator_felix::complete(&mut nothing, Some(live), has_bpf);
            }
            let mut remainder = merge(view.clone(), &nothing, &ownership::stale(view, &nothing));
            if matches!(view.kind(), "IPAMConfiguration" | "KubeControllersConfiguration") {
                // Their CRDs require the fields that the client fills in.
                fill_client_defaults(&mut remainder, self.desired_state.version.release());
            }
            remainder
        } else {
            match self.update_other_object(&DesiredObject::generated(nothing, Purpose::Implied), route, live).await? {
                // The object cannot do without one of our fields, so it keeps them all and only loses its owner.
                Some(Prediction { rejection: Some(rejection), .. }) if rejection.status() == Some(422) => view.clone(),
                prediction => return Ok(prediction),
            }
        };
        remainder.set_label(INVENTORY_LABEL, None);
        for key in [FIELDS_ANNOTATION, SHARED_ANNOTATION] {
            remainder.set_annotation(key, None);
        }
        self.replace(remainder, route, live, HANDOVER_MANAGER).await
    }
}
