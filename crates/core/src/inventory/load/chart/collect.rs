//! Decides for each document whether it is, or holds, values of the chart.

use std::sync::Arc;

use super::find::Finder;
use super::keys::{Evidence, evidence};
use super::text::without_actions;
use super::values::Values;
use crate::codes::{Severity, input};
use crate::inventory::load::passed_over::{Category, PassedOver};
use crate::inventory::load::purpose::Purpose;
use crate::inventory::load::unlabelled::Context;
use crate::text::diagnostic::Diagnostic;
use crate::text::origin::Origin;
use crate::text::report::Report;
use crate::text::source::Source;
use crate::text::yaml::{Fault, Parsed};

const LEFT_TO_HELM: &str = "these are values of the operator's Helm chart";
const WAY_OUT: &str = "`calicogen validate` checks them, and `calicogen import` turns them into an inventory";

/// The values among the inputs so far.
#[derive(Default)]
pub(in crate::inventory::load) struct Collector {
    pub(in crate::inventory::load) purpose: Purpose,
    pub(in crate::inventory::load) values: Vec<Values>,
    pub(in crate::inventory::load) passed_over: Vec<PassedOver>,
}

impl Collector {
    /// Takes a document that is a file of values, and says whether it was one.
    ///
    /// A command that writes objects does not use values. It passes over the file if `may_be_left` gives a category for
    /// that, and refuses it otherwise.
    pub(in crate::inventory::load) fn take_file(
        &mut self,
        origin: &Origin,
        faults: &[Fault],
        context: Context<'_>,
        may_be_left: Option<Category>,
        report: &mut Report,
    ) -> bool {
        let least = if self.purpose == Purpose::Write { Evidence::Switch } else { Evidence::Spelling };
        if evidence(origin.node(), context.file) < least || context.says_it_is_ours() {
            return false;
        }
        match (self.purpose, may_be_left) {
            (Purpose::Write, Some(category)) => {
                self.passed_over.push(PassedOver::file(context.file, category, format!("{LEFT_TO_HELM}; {WAY_OUT}")));
            }
            (Purpose::Write, None) => {
                let message = format!("{LEFT_TO_HELM}, and no inventory");
                report.raise_on(&input::UNKNOWN_KEY, origin, message).help(WAY_OUT);
                // The file is also recorded as unread, because `checks` may switch the error off.
                self.passed_over.push(PassedOver::file(context.file, Category::Unread, LEFT_TO_HELM));
            }
            _ => {
                self.values.push(Values::file(origin.clone()));
                report_faults(faults.iter().map(|fault| fault.diagnostic.clone()), report);
            }
        }
        true
    }

    /// Takes the values that stand inside another tool's document, and says whether there were any.
    pub(in crate::inventory::load) fn take_inside(
        &mut self,
        origin: &Origin,
        faults: &[Fault],
        context: Context<'_>,
        report: &mut Report,
    ) -> bool {
        if self.purpose == Purpose::Write || !context.may_hold_values {
            return false;
        }
        let Finder { values, faults: in_texts, templates, .. } = Finder::search(origin.clone(), self.purpose);
        let is_found = !(values.iter().all(Values::are_elsewhere) && in_texts.is_empty() && templates.is_empty());
        let in_document = faults.iter().filter(|_| is_found).map(|fault| fault.diagnostic.clone());
        report_faults(in_document.chain(in_texts), report);
        self.passed_over.extend(templates.into_iter().map(|line| {
            let entry = PassedOver::file(context.file, Category::Unread, "these values are a template");
            PassedOver { line: Some(line), ..entry }.to_be_filled_in("template")
        }));
        self.values.extend(values);
        is_found
    }

    /// Takes the values in a file that is a template, as far as they show without its data.
    pub(in crate::inventory::load) fn take_template(
        &mut self,
        sources: &Arc<[Source]>,
        index: u32,
        context: Context<'_>,
    ) {
        if self.purpose != Purpose::Check || !context.may_hold_values {
            return;
        }
        let outline = Parsed::of(&Source::new("", without_actions(context.text)), index);
        // What seems to be wrong with the text may be caused by a template action that was removed.
        let (mut found, ignored) = (Self { purpose: self.purpose, ..Self::default() }, &mut Report::default());
        for tree in outline.trees {
            let origin = Origin::new(sources.clone(), tree.root);
            if evidence(origin.node(), context.file) == Evidence::Certain {
                found.values.push(Values::file(origin));
            } else {
                found.take_inside(&origin, &[], context, ignored);
            }
        }
        self.values.extend(found.values.into_iter().map(|values| Values { is_partial: true, ..values }));
    }
}

/// Helm goes on after a repeated key or a stray tag, with a part of the text lost.
fn report_faults(faults: impl Iterator<Item = Diagnostic>, report: &mut Report) {
    for mut fault in faults {
        if [input::DUPLICATE_KEY.code, input::YAML_TAG.code].contains(&fault.code) {
            fault.severity = Severity::Warning;
        }
        report.push(fault);
    }
}
