//! Kubernetes' rules for a workload's metadata and update strategy.

use crate::calico::field::Field;
use crate::calico::{annotations, names};
use crate::checks::check::Reporter;
use crate::text::scalar::is_digits;
use crate::text::wording::quoted;

/// Reports, as one rule, what Kubernetes would refuse in a part of one document.
pub(super) struct Validator<'a, 'r> {
    pub(super) report: &'a mut Reporter<'r>,
}

impl Validator<'_, '_> {
    pub(super) fn add(&mut self, at: &Field<'_>, message: impl Into<String>) {
        self.report.add(at, message);
    }

    pub(super) fn label_key(&mut self, at: &Field<'_>, key: &str) {
        if let Err(fault) = names::check_qualified(key) {
            self.add(at, format!("{} is not a label key: {fault}", quoted(key)));
        }
    }

    pub(super) fn label_value(&mut self, at: &Field<'_>) {
        if let Some(value) = at.as_str()
            && let Err(fault) = names::check_label_value(value)
        {
            self.add(at, format!("{} is not a label value: {fault}", quoted(value)));
        }
    }

    pub(super) fn labels(&mut self, labels: &Field<'_>) {
        for (key, value) in labels.entries() {
            self.label_key(&value, key);
            self.label_value(&value);
        }
    }

    pub(super) fn metadata(&mut self, metadata: &Field<'_>) {
        self.labels(&metadata.get("labels"));
        for (field, message) in annotations::faults(&metadata.get("annotations")) {
            // The API server drops an entry that is null before the operator sees it.
            if field.is_present() {
                self.add(&field, message);
            }
        }
    }

    pub(super) fn workload(&mut self, workload: &Field<'_>) {
        let (spec, pod) = (workload.get("spec"), workload.dig("spec.template.spec"));
        self.metadata(&workload.get("metadata"));
        self.metadata(&spec.dig("template.metadata"));
        for container in pod.get("initContainers").items().chain(pod.get("containers").items()) {
            self.resources(&container.get("resources"));
        }
        self.affinity(&pod.get("affinity"));
        self.labels(&pod.get("nodeSelector"));
        self.spread_constraints(&pod.get("topologySpreadConstraints"));
        self.tolerations(&pod.get("tolerations"));

        let grace_period = pod.get("terminationGracePeriodSeconds");
        if grace_period.as_i64().is_some_and(|seconds| seconds < 0) {
            self.add(&grace_period, "a grace period cannot be negative");
        }
        self.rolling_update(&spec.dig("strategy.rollingUpdate"), 0);
    }

    /// `unavailable_by_default` stands in for an absent `maxUnavailable`; an absent `maxSurge` counts as zero.
    pub(super) fn rolling_update(&mut self, update: &Field<'_>, unavailable_by_default: i64) {
        if !update.is_present() {
            return;
        }
        let (unavailable, surge) = (update.get("maxUnavailable"), update.get("maxSurge"));
        let amounts = (self.amount(&unavailable, unavailable_by_default), self.amount(&surge, 0));
        if amounts == (Some(0), Some(0)) {
            self.add(&unavailable, "with both `maxUnavailable` and `maxSurge` at zero, no pod could ever be replaced");
        } else if unavailable.as_str().is_some() && amounts.0.is_some_and(|percent| percent > 100) {
            self.add(&unavailable, "no more than 100% of the pods can be unavailable");
        }
    }

    /// A count of pods or a percentage, unless it is neither.
    pub(super) fn amount(&mut self, field: &Field<'_>, default: i64) -> Option<i64> {
        let amount = match field.as_str() {
            _ if !field.is_present() => Some(default),
            Some(text) => text.strip_suffix('%').filter(|text| is_digits(text)).and_then(|text| text.parse().ok()),
            None => field.as_i64().filter(|count| *count >= 0),
        };
        if amount.is_none() {
            self.add(field, "this takes a count of pods, as a number from 0 up, or a percentage such as `25%`");
        }
        amount
    }
}
