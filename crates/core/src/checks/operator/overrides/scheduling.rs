//! Where a pod may run: affinity, spread constraints and tolerations.

use rustc_hash::FxHashSet;

use super::validator::Validator;
use crate::calico::field::Field;
use crate::calico::names;
use crate::text::wording::{listed, quoted};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

const LABEL_OPERATORS: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist"];
const NODE_OPERATORS: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

impl Validator<'_, '_> {
    pub(super) fn affinity(&mut self, affinity: &Field<'_>) {
        self.node_affinity(&affinity.get("nodeAffinity"));
        for pods in [affinity.get("podAffinity"), affinity.get("podAntiAffinity")] {
            for term in pods.get(REQUIRED).items() {
                self.pod_term(&term);
            }
            for weighted in pods.get(PREFERRED).items() {
                self.weight(&weighted.get("weight"));
                self.pod_term(&weighted.get("podAffinityTerm"));
            }
        }
    }

    pub(super) fn tolerations(&mut self, tolerations: &Field<'_>) {
        for toleration in tolerations.items().filter(|toleration| toleration.as_map().is_some()) {
            let [key, operator, value, effect] = ["key", "operator", "value", "effect"].map(|key| toleration.get(key));
            if let Some(text) = key.non_empty_str() {
                self.label_key(&key, text);
            }
            match operator.as_str().unwrap_or_default() {
                "Exists" if value.is_set() => {
                    self.add(&operator, "`Exists` matches any value, so it takes none; use `Equal`")
                }
                "Exists" => {}
                "" | "Equal" if !key.is_set() => {
                    self.add(&operator, "a toleration without a key needs `operator: Exists`")
                }
                "" | "Equal" => self.label_value(&value),
                _ => self.one_of(&operator, &["Equal", "Exists"]),
            }
            if toleration.get("tolerationSeconds").is_present() && !effect.is("NoExecute") {
                self.add(&effect, "`tolerationSeconds` needs `effect: NoExecute`");
            } else if effect.is_set() {
                self.one_of(&effect, &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
            }
        }
    }

    pub(super) fn spread_constraints(&mut self, constraints: &Field<'_>) {
        let mut seen = FxHashSet::default();
        for constraint in constraints.items() {
            let (key, action) = (constraint.get("topologyKey"), constraint.get("whenUnsatisfiable"));
            let domains = constraint.get("minDomains");
            for count in [&constraint.get("maxSkew"), &domains] {
                if count.as_i64().is_some_and(|count| count < 1) {
                    self.add(count, format!("`{}` must be at least 1", count.name()));
                }
            }
            self.one_of(&action, &["DoNotSchedule", "ScheduleAnyway"]);
            if domains.is_present() && action.is("ScheduleAnyway") {
                self.add(&domains, "`minDomains` needs `whenUnsatisfiable: DoNotSchedule`");
            }
            if key.is("") {
                self.add(&key, "a constraint needs the label to spread by");
            } else if !seen.insert((key.as_str(), action.as_str())) {
                self.add(&key, "an earlier constraint has the same `topologyKey` and `whenUnsatisfiable`");
            }
        }
    }

    fn one_of(&mut self, field: &Field<'_>, allowed: &[&str]) {
        if let Some(text) = field.as_str().filter(|text| !allowed.contains(text)) {
            let allowed = listed(allowed.iter().copied().map(quoted), "or");
            self.add(field, format!("`{}` is {allowed}, not {}", field.name(), quoted(text)));
        }
    }

    fn weight(&mut self, weight: &Field<'_>) {
        if weight.as_i64().is_some_and(|weight| !(1..=100).contains(&weight)) {
            self.add(weight, "a weight is 1 to 100");
        }
    }

    fn node_affinity(&mut self, affinity: &Field<'_>) {
        let terms = affinity.get(REQUIRED).get("nodeSelectorTerms");
        if terms.is_present() && !terms.is_set() {
            self.add(&terms, "a required node affinity needs at least one term");
        }
        for term in terms.items() {
            self.node_term(&term);
        }
        for weighted in affinity.get(PREFERRED).items() {
            self.weight(&weighted.get("weight"));
            self.node_term(&weighted.get("preference"));
        }
    }

    fn node_term(&mut self, term: &Field<'_>) {
        for requirement in term.get("matchExpressions").items() {
            self.requirement(&requirement, NODE_OPERATORS);
        }
        for requirement in term.get("matchFields").items() {
            let values = requirement.get("values");
            self.one_of(&requirement.get("key"), &["metadata.name"]);
            self.one_of(&requirement.get("operator"), &["In", "NotIn"]);
            match values.as_list() {
                [_] => self.name(&values.item(0), "node", names::check_subdomain),
                _ => self.add(&values, "a match on a node's name takes exactly one value"),
            }
        }
    }

    fn pod_term(&mut self, term: &Field<'_>) {
        for selector in [term.get("labelSelector"), term.get("namespaceSelector")] {
            self.labels(&selector.get("matchLabels"));
            for requirement in selector.get("matchExpressions").items() {
                self.requirement(&requirement, LABEL_OPERATORS);
                requirement.get("values").items().for_each(|value| self.label_value(&value));
            }
        }
        for namespace in term.get("namespaces").items() {
            self.name(&namespace, "namespace", names::check_label);
        }
        let key = term.get("topologyKey");
        if let Some(text) = key.as_str() {
            self.label_key(&key, text);
        }
    }

    fn requirement(&mut self, requirement: &Field<'_>, operators: &[&str]) {
        let [key, operator, values] = ["key", "operator", "values"].map(|key| requirement.get(key));
        if let Some(text) = key.as_str() {
            self.label_key(&key, text);
        }
        self.one_of(&operator, operators);
        let Some(operator) = operator.as_str().filter(|operator| operators.contains(operator)) else { return };
        let takes = match (operator, values.as_list().len()) {
            ("In" | "NotIn", 0) => "at least one value",
            ("Exists" | "DoesNotExist", 1..) => "no values",
            ("Gt" | "Lt", 0 | 2..) => "exactly one value",
            _ => return,
        };
        self.add(&values, format!("`{operator}` takes {takes}"));
    }

    fn name(&mut self, field: &Field<'_>, of: &str, check: names::NameCheck) {
        if let Some(name) = field.as_str()
            && let Err(fault) = check(name)
        {
            self.add(field, format!("{} is not the name of a {of}: {fault}", quoted(name)));
        }
    }
}
