//! The networks, ports and label selectors that all of Kubernetes' policies have.

use serde_json::Value;
use std::sync::Arc;

use calicogen_core::Field;
use calicogen_core::names::{check_label_value, check_qualified};
use calicogen_core::net::{Cidr, Protocol, check_port_name};
use calicogen_core::selector::Selector;
use calicogen_core::wording::quoted;

use crate::objects::{Ports, Selection, Term, all_of, equals};
use crate::read::fields::number;
use crate::read::reader::{Fault, Reader};
use crate::read::terms::LabelsOf;
use crate::sets::{Addresses, Traffic};

impl Reader {
    pub(super) fn cidr(&mut self, field: &Field<'_>) -> Option<Addresses> {
        let text = self.text(field)?;
        match Cidr::parse(text) {
            Ok(cidr) => Some(Addresses::of_nets([cidr.net()])),
            Err(error) => self.refuse(field, format!("{} is not a CIDR: {error}", quoted(text)), None),
        }
    }

    pub(super) fn protocol(&mut self, field: &Field<'_>) -> Option<Protocol> {
        let name = if field.is_present() { self.one_of(field, &["TCP", "UDP", "SCTP"])? } else { "TCP" };
        Protocol::parse(name).ok()
    }

    pub(super) fn port_name(&mut self, field: &Field<'_>) -> Option<Ports> {
        let name = self.text(field)?;
        let Err(error) = check_port_name(name) else {
            return Some(Ports::any_of(Traffic::default(), vec![name.into()]));
        };
        let fix = name.parse::<u16>().ok().map(|port| format!("write the number without quotes: {port}"));
        self.refuse(field, format!("{} is not a port name: {error}", quoted(name)), fix)
    }

    pub(super) fn port_range(&mut self, protocol: Protocol, first: &Field<'_>, last: &Field<'_>) -> Option<Ports> {
        let range = self.port_number(first)?..=self.port_number(last)?;
        if range.is_empty() {
            return self.refuse(last, "the range of ports ends before it starts", None);
        }
        Some(Ports::any_of(Traffic::ports(protocol, range), Vec::new()))
    }

    fn port_number(&mut self, field: &Field<'_>) -> Option<u16> {
        number(field).filter(|&port| port != 0).or_else(|| self.expected(field, "a port from 1 to 65535"))
    }

    /// The pods in `scope` that a label selector picks.
    pub(super) fn pods(&mut self, scope: Term, selector: &Field<'_>) -> Option<Selection> {
        let labels = all_of(self.label_tests(selector)?).map(Arc::new);
        Some(Selection { scope: Some(scope), labels, rest: Some(self.terms.pods_only()) })
    }

    pub(super) fn namespaces(&mut self, selector: &Field<'_>) -> Option<Term> {
        let mut selector = all_of(self.label_tests(selector)?).unwrap_or(Selector::All);
        LabelsOf::Namespace.rewrite(&mut selector);
        Some(Arc::new(selector))
    }

    fn label_tests(&mut self, selector: &Field<'_>) -> Option<Vec<Selector>> {
        self.map(selector, &["matchLabels", "matchExpressions"])?;
        let labels = selector.get("matchLabels");
        if labels.is_present() && labels.as_map().is_none() {
            return self.expected(&labels, "a map");
        }
        // The API server drops a null from a custom resource, and stores it as an empty text in a NetworkPolicy.
        let is_kept = |(_, value): &(_, &Value)| !(self.custom_resource && value.is_null());
        let keys: Vec<&str> = labels.as_map().into_iter().flatten().filter(is_kept).map(|it| it.0.as_str()).collect();
        let test = |key| {
            let field = labels.get(key);
            Some(equals(self.label_key(&field, key)?, self.label_value(&field)?))
        };
        let tests: Vec<_> = keys.into_iter().map(test).collect();
        let expressions = self.each(&selector.get("matchExpressions"), Self::expression)?;
        tests.into_iter().chain(expressions.into_iter().map(Some)).collect()
    }

    fn expression(&mut self, field: &Field<'_>) -> Option<Selector> {
        self.map(field, &["key", "operator", "values"])?;
        let key = field.get("key");
        let key = self.text(&key).and_then(|text| self.label_key(&key, text))?.into();
        let operator = self.one_of(&field.get("operator"), &["In", "NotIn", "Exists", "DoesNotExist"])?;
        let values = self.each(&field.get("values"), |reader, value| reader.label_value(value).map(Into::into))?;
        match (operator, values.is_empty()) {
            ("In" | "NotIn", false) => Some(Selector::In { key, values, negated: operator == "NotIn" }),
            ("Exists", true) => Some(Selector::Has(key)),
            ("DoesNotExist", true) => Some(Selector::Not(Box::new(Selector::Has(key)))),
            (_, true) => self.refuse(&field.get("values"), format!("`{operator}` needs at least one value"), None),
            (_, false) => self.refuse(&field.get("values"), format!("`{operator}` takes no values"), None),
        }
    }

    fn label_key<'a>(&mut self, field: &Field<'_>, key: &'a str) -> Option<&'a str> {
        match check_qualified(key) {
            Ok(()) => Some(key),
            Err(error) => self.bad_label(field, format!("{} cannot be a label's key: {error}", quoted(key))),
        }
    }

    fn label_value<'a>(&mut self, field: &Field<'a>) -> Option<&'a str> {
        let value = if field.is_present() { self.text(field)? } else { "" };
        match check_label_value(value) {
            Ok(()) => Some(value),
            Err(error) => self.bad_label(field, format!("{} cannot be a label's value: {error}", quoted(value))),
        }
    }

    /// The CRDs take any text in a selector.
    fn bad_label<T>(&mut self, field: &Field<'_>, message: String) -> Option<T> {
        self.faults.push(Fault { path: field.path(), message, help: None, stored: self.custom_resource });
        None
    }
}
