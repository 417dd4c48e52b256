//! Adds Calico's own objects to those that a run wants, and carries the Installation's settings into them.

use calicogen_core::{Kind, OPERATOR_API, Release, Version};
use serde_json::{Value, json};

use super::findings::Findings;
use super::wanted::{Role, Wanted, Wishes, is_namespace, is_the_installation};
use crate::compare::{content, make_sendable, overlay};
use crate::install::manifest::{self, Settings};
use crate::install::{self, OPERATOR, workload};
use crate::job::Upstream;
use crate::object::{Object, bare};
use crate::ownership::INVENTORY_LABEL;
use crate::pools::{self, POOLS};
use crate::rules;
use crate::survey::Survey;

/// The operator makes this namespace, but only after the Installation, and a BGP password belongs there.
const CALICO_NAMESPACE: &str = "calico-system";

impl Wishes<'_> {
    pub(super) fn prepare_for_operator(&mut self, upstream: Option<&Upstream>, survey: &Survey) {
        let mut spec = survey.installation.as_ref().map(|live| live["spec"].clone());
        if let Some(wanted) = self.objects.iter_mut().find(|wanted| is_the_installation(&wanted.value)) {
            complete_installation(&mut wanted.value, survey, self.version);
            spec = Some(wanted.value["spec"].clone());
        }
        if let Some(upstream) = upstream {
            if spec.is_none() {
                let mut installation = bare(OPERATOR_API, "Installation", "default");
                installation["spec"] = json!({});
                self.objects.push(Wanted::unwritten(installation, Role::Implied));
            }
            let written =
                self.of_kind(Kind::Installation).map(|wanted| &wanted.value).find(|value| is_the_overlay(value));
            let spec = overlaid(spec.unwrap_or_default(), written.or(survey.overlay.as_ref()));
            self.add_calico(upstream, |object| {
                if object.kind() == "Deployment" && object.name() == OPERATOR {
                    install::configure_operator(object, &spec, upstream.version);
                }
            });
        }
        let has_operator = self.mode.is_some() || self.installation.is_some();
        let needs_namespace = self.objects.iter().any(|wanted| wanted.value.namespace() == CALICO_NAMESPACE);
        let has_namespace = self.objects.iter().any(|wanted| is_namespace(&wanted.value, CALICO_NAMESPACE));
        if has_operator && needs_namespace && !has_namespace {
            self.objects.push(Wanted::unwritten(bare("v1", "Namespace", CALICO_NAMESPACE), Role::Implied));
        }
    }

    pub(super) fn prepare_for_manifest(
        &mut self,
        upstream: Option<&Upstream>,
        survey: &Survey,
        findings: &mut Findings<'_>,
    ) {
        let mut installation = None;
        for wanted in self.objects.extract_if(.., |wanted| wanted.value.api_version() == OPERATOR_API) {
            report_unsupported(&wanted, findings);
            installation = Some(wanted.value).filter(is_the_installation).or(installation);
        }
        let others: Vec<&Value> = self.objects.iter().map(|wanted| &wanted.value).collect();
        let installation = match (installation, upstream) {
            (Some(installation), _) => installation,
            (None, Some(_)) => manifest::kept_installation(survey, &others, self.version),
            (None, None) => return,
        };
        let settings = Settings::new(&installation, &others, survey, self.version);
        for item in settings.listed.iter().flatten() {
            self.objects.push(Wanted { value: pool_of(item, survey), role: Role::Pool, document: self.installation });
        }
        if let Some(upstream) = upstream {
            self.add_calico(upstream, |object| settings.configure(object));
        } else {
            for (api_version, kind, name) in manifest::CONFIGURED {
                let mut object = bare(api_version, kind, name);
                object["metadata"]["namespace"] = manifest::NAMESPACE.into();
                self.objects.push(Wanted::unwritten(object, Role::Configured));
            }
        }
        self.settings = Some(settings);
    }

    /// Where the input has one of Calico's objects too, such as the operator's namespace, its fields go on top.
    fn add_calico(&mut self, upstream: &Upstream, configure: impl Fn(&mut Value)) {
        for published in &upstream.objects {
            let mut object = content(published);
            make_sendable(&mut object);
            // The server stores no `false` here, so it would look like a difference.
            object.remove("/spec", "preserveUnknownFields");
            configure(&mut object);
            if workload::is_workload(&object) {
                install::note_version(&mut object, upstream.version);
            }
            let title = object.title();
            for own in self
                .objects
                .extract_if(.., |wanted| wanted.value.kind() == published.kind() && wanted.value.title() == title)
            {
                overlay(&mut object, &own.value);
                object.set_entry("/metadata/labels", INVENTORY_LABEL, None);
            }
            self.objects.push(Wanted::unwritten(object, Role::Calico));
        }
    }
}

fn is_the_overlay(object: &Value) -> bool {
    object.calico_kind() == Some(Kind::Installation) && object.name() == "overlay"
}

/// An Installation's `spec` with the top-level fields that its overlay sets, which is enough to name images.
fn overlaid(mut spec: Value, overlay: Option<&Value>) -> Value {
    for (key, value) in overlay.into_iter().flat_map(|overlay| overlay.entries_at("/spec")) {
        if value != "" {
            spec[key] = value.clone();
        }
    }
    spec
}

/// Writes what the operator would otherwise write back into fields that the input sets.
fn complete_installation(installation: &mut Value, survey: &Survey, version: Version) {
    let live = survey.installation.as_ref().unwrap_or(&Value::Null);
    let mut known_pools = live.list_at(POOLS).to_vec();
    known_pools.extend(survey.pools.iter().map(pools::as_item));
    let mut detected = installation.clone();
    for pointer in ["/spec/kubernetesProvider", "/spec/cni"] {
        detected.fill(pointer, live.at(pointer).clone());
    }
    if let Some(pools) = pools::completed(&detected, &known_pools, version) {
        *installation.make(POOLS) = pools.into();
    }
    let registry = install::naming(&installation["spec"]).registry.filter(|registry| !registry.ends_with('/'));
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
    if let Some(live) = survey.pools.iter().find(|live| pools::range(&live["spec"]) == pools::range(item)) {
        pool["metadata"] = content(live)["metadata"].take();
    }
    pool
}

fn report_unsupported(wanted: &Wanted<'_>, findings: &mut Findings<'_>) {
    let subject = wanted.subject();
    if !is_the_installation(&wanted.value) {
        let message = format!("nothing reads {} in manifest mode", wanted.value.title());
        findings.add(&rules::NEEDS_OPERATOR, &subject, message, "leave it out, or install with the operator");
        return;
    }
    for (path, only) in manifest::unsupported(&wanted.value) {
        let message = format!("`{path}` cannot take effect in manifest mode");
        let help = match only.filter(|only| !only.is_empty()) {
            Some(only) => {
                format!("the plain manifest only does `{only}`; for anything else, install with the operator")
            }
            None => "leave it out, or install with the operator".to_owned(),
        };
        findings.add(&rules::NEEDS_OPERATOR, &subject.field(&path.to_string()), message, help);
    }
}
