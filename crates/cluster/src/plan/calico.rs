//! Adds Calico's own objects to those that a run wants, and carries the Installation's settings into them.

use std::collections::BTreeSet;

use calicogen_core::operator::images::Naming;
use calicogen_core::{Kind, OPERATOR_API, Release, Version};
use serde_json::{Value, json};

use super::desired::{DesiredObject, DesiredState, Purpose, is_namespace, is_the_installation};
use super::reporter::{Reporter, Subject};
use super::snapshot::Snapshot;
use crate::compare::{content, make_sendable, overlay};
use crate::install::local::{ImageSource, Upgrade};
use crate::install::manifest::{self, ManifestSettings};
use crate::install::names::{self, OPERATOR, WORKLOAD_NAMESPACE};
use crate::install::{self, Layout, operator, workload};
use crate::job::{Job, Upstream};
use crate::labels::INVENTORY_LABEL;
use crate::object::{Object, bare};
use crate::pools::{self, POOLS};
use crate::rules;
use crate::survey::Survey;

impl DesiredState<'_> {
    pub(super) fn prepare_for_operator(&mut self, upstream: Option<&Upstream>, survey: &Survey) {
        let written = self.objects.iter_mut().find(|desired| is_the_installation(&desired.value));
        if let Some(desired) = written {
            complete_installation(&mut desired.value, survey, self.version);
        } else if upstream.is_some() && survey.installation.is_none() {
            let mut installation = bare(OPERATOR_API, "Installation", "default");
            installation["spec"] = json!({});
            self.objects.push(DesiredObject::generated(installation, Purpose::Implied));
        }
        if let Some(upstream) = upstream {
            self.add_calico(upstream);
        }
        // The operator makes this namespace, but only after the Installation, and a BGP password belongs there.
        let has_operator = self.mode.is_some() || self.installation.is_some();
        let needs_namespace = self.values().any(|object| object.namespace() == WORKLOAD_NAMESPACE);
        let has_namespace = self.values().any(|object| is_namespace(object, WORKLOAD_NAMESPACE));
        if has_operator && needs_namespace && !has_namespace {
            self.objects.push(DesiredObject::generated(bare("v1", "Namespace", WORKLOAD_NAMESPACE), Purpose::Implied));
        }
    }

    pub(super) fn prepare_for_manifest(
        &mut self,
        upstream: Option<&Upstream>,
        survey: &Survey,
        reporter: &mut Reporter<'_>,
    ) {
        let mut installation = None;
        for desired in self.objects.extract_if(.., |desired| desired.value.api_version() == OPERATOR_API) {
            report_unsupported(&desired, survey, reporter);
            installation = Some(desired.value).filter(is_the_installation).or(installation);
        }
        let others: Vec<&Value> = self.values().collect();
        let installation = match (installation, upstream) {
            (Some(installation), _) => installation,
            (None, Some(_)) => manifest::kept_installation(survey, &others, self.version),
            (None, None) => return,
        };
        let settings = ManifestSettings::new(&installation, &others, survey, self.version);
        for item in settings.listed.iter().flatten() {
            let value = pool_of(item, survey);
            self.objects.push(DesiredObject { value, purpose: Purpose::Pool, document: self.installation });
        }
        if let Some(upstream) = upstream {
            self.add_calico(upstream);
        } else {
            let found =
                survey.manifest_objects().map(|live| (live.api_version(), live.kind(), live.namespace(), live.name()));
            // The survey passes over a ConfigMap that it may not read, and its settings must not be lost in silence.
            let config = ("v1", "ConfigMap", names::NAMESPACE, names::CONFIG);
            for (api_version, kind, namespace, name) in found.chain([config]).collect::<BTreeSet<_>>() {
                let mut object = bare(api_version, kind, name);
                object["metadata"]["namespace"] = namespace.into();
                self.objects.push(DesiredObject::generated(object, Purpose::Configured));
            }
        }
        self.settings = Some(settings);
    }

    fn add_calico(&mut self, upstream: &Upstream) {
        for published in &upstream.objects {
            let mut object = content(published);
            make_sendable(&mut object);
            // The server stores no `false` here, so it would look like a difference.
            object.remove("/spec", "preserveUnknownFields");
            install::pin_images(&mut object, upstream.version);
            self.objects.push(DesiredObject::generated(object, Purpose::Calico));
        }
    }

    /// Lays over each of Calico's published objects the cluster's local settings, then the Installation's, and then
    /// the input's own copy of the object, if it has one, as it may of the operator's namespace.
    pub(super) fn configure_calico(
        &mut self,
        job: &Job<'_>,
        survey: &Survey,
        snapshot: &Snapshot,
        reporter: &mut Reporter<'_>,
    ) {
        let Some(upstream) = job.upstream else { return };
        let (layout, to) = (Layout::of_manifest(&upstream.objects), upstream.version);
        let main = if layout == Layout::Operator { &survey.operator } else { &survey.node };
        let running = main.as_ref().map(|main| install::deployed_version(main).or(survey.version).unwrap_or(to));
        let specs = self.operator_specs(survey);

        let mut calico: Vec<_> = self.objects.extract_if(.., |desired| desired.purpose == Purpose::Calico).collect();
        for object in calico.iter_mut().map(|desired| &mut desired.value) {
            let live = snapshot.find(object).map_or(&Value::Null, |live| &live.raw);
            let is_operator = object.kind() == "Deployment" && object.name() == OPERATOR;
            let source = match &self.settings {
                Some(settings) => settings.image_source(live),
                None if is_operator => operator::image_source(live, specs.each_ref(), to),
                None => ImageSource::Local,
            };
            if let Some(running) = running.filter(|_| !live.is_null()) {
                // A run that stopped halfway leaves workloads of two versions.
                let upgrade = Upgrade { layout, from: install::deployed_version(live).unwrap_or(running), to };
                let lost = upgrade.keep_settings(object, live, source);
                report_lost(object, upgrade, lost, reporter);
            }
            match &self.settings {
                Some(settings) => settings.configure(object),
                None if is_operator => operator::configure(object, live, &specs[1], source, to),
                None => {}
            }
            if workload::is_workload(object) {
                install::note_version(object, to);
            }
            let title = object.title();
            let is_copy = |object: &Value| object.title() == title && object.calico_kind().is_none();
            for own in self.objects.extract_if(.., |desired| is_copy(&desired.value)) {
                overlay(object, &own.value);
                object.set_label(INVENTORY_LABEL, None);
            }
        }
        self.objects.append(&mut calico);
    }

    /// The Installation's `spec` under its overlay, before the run and after it.
    fn operator_specs(&self, survey: &Survey) -> [Value; 2] {
        let (installation, overlay) = (survey.installation.as_ref(), survey.overlay.as_ref());
        let after = |name, live| self.find(Kind::Installation, name).or(live);
        [overlaid(installation, overlay), overlaid(after("default", installation), after("overlay", overlay))]
    }
}

/// Reports the local settings of `object` that an upgrade cannot keep.
fn report_lost(object: &Value, upgrade: Upgrade, mut lost: Vec<String>, reporter: &mut Reporter<'_>) {
    let Upgrade { from, to, .. } = upgrade;
    if object.name() == names::NODE && workload::is_workload(object) && !upgrade.is_known() {
        lost.push(format!("Calico {from} is too old for its local settings to be told from the published ones"));
    }
    if to.release() >= Release::V3_33 && from != to && operator::leaves_crds_alone(object) {
        lost.push(format!("it runs with `-manage-crds=false`, and in Calico {to} only the operator brings the CRDs"));
    }
    let subject = Subject::Resource(object.title());
    for setting in lost {
        let message = format!("{} cannot be upgraded to {to} as it is: {setting}", object.title());
        reporter.guard(&rules::FOREIGN_INSTALL, &subject, message, "undo that edit, or upgrade it yourself");
    }
}

/// An Installation's `spec` with the top-level fields that its overlay sets, which is enough to name images.
fn overlaid(installation: Option<&Value>, overlay: Option<&Value>) -> Value {
    let mut spec = installation.map(|found| found["spec"].clone()).unwrap_or_default();
    for (key, value) in overlay.into_iter().flat_map(|overlay| overlay.entries_at("/spec")) {
        if value != "" {
            spec[key] = value.clone();
        }
    }
    spec
}

/// Writes what the operator would otherwise write back into fields that the input sets.
fn complete_installation(installation: &mut Value, survey: &Survey, version: Version) {
    let live = survey.installation();
    let known_pools = [live.list_at(POOLS), &survey.pool_items()].concat();
    if let Some(pools) = pools::completed(&survey.with_detected_fields(installation), &known_pools, version) {
        *installation.make(POOLS) = pools.into();
    }
    let registry = Naming::of_spec(&installation["spec"]).registry.filter(|registry| !registry.ends_with('/'));
    if let Some(with_slash) = registry.map(|registry| format!("{registry}/")) {
        // Operators up to 3.30 add the slash themselves. Later ones take either form, and keep it.
        if version.release() <= Release::V3_30 || live.at("/spec/registry") == with_slash.as_str() {
            installation["spec"]["registry"] = with_slash.into();
        }
    }
}

/// The IPPool for an item of the Installation, with the labels that it has already.
fn pool_of(item: &Value, survey: &Survey) -> Value {
    let mut pool = pools::as_ip_pool(item);
    if let Some(live) = survey.pool_of(item) {
        pool["metadata"] = content(live)["metadata"].take();
    }
    pool
}

fn report_unsupported(desired: &DesiredObject<'_>, survey: &Survey, reporter: &mut Reporter<'_>) {
    let subject = desired.subject();
    if !is_the_installation(&desired.value) {
        let message = format!("nothing reads {} in manifest mode", desired.value.title());
        reporter.add(&rules::NEEDS_OPERATOR, &subject, message, "leave it out, or install with the operator");
        return;
    }
    for (path, only) in manifest::unsupported(&desired.value, survey) {
        let message = format!("`{path}` cannot take effect in manifest mode");
        let help = match only.filter(|only| !only.is_empty()) {
            Some(only) => {
                format!("the manifest only does `{only}`; for anything else, install with the operator")
            }
            None => "leave it out, or install with the operator".to_owned(),
        };
        reporter.add(&rules::NEEDS_OPERATOR, &subject.field(&path.to_string()), message, help);
    }
}
