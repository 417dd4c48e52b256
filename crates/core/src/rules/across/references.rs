//! Names of other objects: tiers, BGP filters and Secrets.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Check, Report, Rule};
use crate::document::Document;
use crate::field::Field;
use crate::kind::Kind;
use crate::project::Project;
use crate::release::Release;
use crate::rules::operator::LINT;
use crate::wording::{counted, did_you_mean, listed, quoted};

pub(super) const RULES: &[&Rule] = &[&MISSING_TIER, &MISSING_FILTER, &SECRET_NOT_USABLE];

/// Only this many missing names get a suggestion, since each is compared with every name that exists.
const MOST_SUGGESTIONS: usize = 20;

/// Reports each name of an object of `kind` that neither the input nor `built_in` has, once, where it is first used.
fn report_missing<'a>(
    project: &'a Project,
    report: &mut Report,
    (kind, built_in): (Kind, &[&'a str]),
    uses: impl Iterator<Item = (&'a Document, Field<'a>)>,
) {
    let defined = || project.of_kind(kind).map(Document::name).chain(built_in.iter().copied());
    let known: FxHashSet<&str> = defined().collect();
    let mut missing = IndexMap::new();
    for (document, field) in uses {
        if let Some(name) = field.as_str().filter(|name| !name.is_empty() && !known.contains(name)) {
            missing.entry(name).or_insert((document, field, 0)).2 += 1;
        }
    }

    for (position, (name, (document, field, count))) in missing.into_iter().enumerate() {
        let others =
            if count > 1 { format!(", and is named in {}", counted(count - 1, "more place")) } else { String::new() };
        let suggestion = (position < MOST_SUGGESTIONS).then(|| did_you_mean(name, defined())).flatten();
        report
            .add(document, field, format!("the {kind} {} is not in the input{others}", quoted(name)))
            .help(suggestion.unwrap_or_else(|| "define it, unless the cluster has it already".to_owned()));
    }
}

const MISSING_TIER: Rule = Rule {
    code: "missing-tier",
    summary: "A policy names a tier that is neither in the input nor built in.",
    explanation: "Calico's API server refuses a policy whose tier does not exist. Native CRDs store it, and it does \
                  not take the place in the order that was meant. This is a warning because the cluster may have the \
                  tier already.",
    fires: "global_network_policies:\n  platform.ssh: {tier: platform, selector: has(bastion), ingress: [{action: Allow}]}\n",
    passes: "tiers:\n  platform: {order: 100}\n\
             global_network_policies:\n  platform.ssh: {tier: platform, selector: has(bastion), ingress: [{action: Allow}]}\n",
    check: Check::Project(missing_tier),
    ..LINT
};

fn missing_tier(project: &Project, report: &mut Report) {
    // The last of each list is the operator's tier for Calico's own pods.
    let built_in: &[&str] = match project.release() {
        Release::V3_29 => &["default", "adminnetworkpolicy", "allow-tigera"],
        Release::V3_30 | Release::V3_31 => {
            &["default", "adminnetworkpolicy", "baselineadminnetworkpolicy", "allow-tigera"]
        }
        _ => &["default", "kube-admin", "kube-baseline", "calico-system"],
    };
    let policies =
        project.documents.iter().filter(|document| document.kind().is_some_and(|kind| Kind::POLICIES.contains(&kind)));
    report_missing(project, report, (Kind::Tier, built_in), policies.map(|policy| (policy, policy.spec().get("tier"))));
}

const MISSING_FILTER: Rule = Rule {
    code: "missing-filter",
    summary: "A BGPPeer names a BGPFilter that is not in the input.",
    explanation: "Calico's API server refuses the peer. Where it is stored anyway, the session runs without that \
                  filter. This is a warning because the cluster may have the filter already.",
    fires: "bgp_peers:\n  spine: {peer_ip: 192.0.2.1, as_number: 64601, filters: [exports]}\n",
    passes: "bgp_filters:\n  exports: {export_v4: [{action: Reject, interface: eth1}]}\n\
             bgp_peers:\n  spine: {peer_ip: 192.0.2.1, as_number: 64601, filters: [exports]}\n",
    check: Check::Project(missing_filter),
    ..LINT
};

fn missing_filter(project: &Project, report: &mut Report) {
    let peers = project.of_kind(Kind::BGPPeer);
    let uses = peers.flat_map(|peer| peer.spec().get("filters").items().map(move |name| (peer, name)));
    report_missing(project, report, (Kind::BGPFilter, &[]), uses);
}

const SECRET_NOT_USABLE: Rule = Rule {
    code: "secret-not-usable",
    summary: "A Secret in the input is in the wrong namespace for what names it, or lacks the key.",
    explanation: "calico-node reads a BGP password from its own namespace: `calico-system` under the operator, \
                  `kube-system` without. If it finds none, the session runs without a password and the peer refuses \
                  it. The operator reads pull secrets from `tigera-operator`, and turns Degraded if one is missing.",
    fires: "installation:\n  image_pull_secrets: [mirror]\nmanifests:\n  \
            - {apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: calico-system}}\n",
    passes: "installation:\n  image_pull_secrets: [mirror]\nmanifests:\n  \
             - {apiVersion: v1, kind: Secret, metadata: {name: mirror, namespace: tigera-operator}}\n",
    check: Check::Project(secret_not_usable),
    ..LINT
};

/// The input's Secrets, by name and then by namespace.
struct Secrets<'a>(FxHashMap<&'a str, FxHashMap<Option<&'a str>, &'a Document>>);

impl<'a> Secrets<'a> {
    /// The Secret that `name` stands for in one of `namespaces`. Reports one that is only in others.
    fn find(
        &self,
        user: &Document,
        name: &Field<'_>,
        namespaces: &[&'a str],
        report: &mut Report,
    ) -> Option<&'a Document> {
        let same_name = self.0.get(name.as_str()?)?;
        // One without a namespace gets it from whatever applies it.
        let found = namespaces.iter().copied().map(Some).chain([None]).find_map(|namespace| same_name.get(&namespace));
        if found.is_none() {
            let namespaces = listed(namespaces.iter().copied().map(quoted), "or");
            report.add(
                user,
                name,
                format!("this Secret is read from {namespaces}, and the input has it only elsewhere"),
            );
        }
        found.copied()
    }
}

fn secret_not_usable(project: &Project, report: &mut Report) {
    let mut secrets = Secrets(FxHashMap::default());
    for secret in project.documents.iter().filter(|document| document.is_secret()) {
        secrets.0.entry(secret.name()).or_default().insert(secret.namespace(), secret);
    }
    if secrets.0.is_empty() {
        return;
    }

    for installation in project.of_kind(Kind::Installation) {
        for reference in installation.spec().get("imagePullSecrets").items() {
            secrets.find(installation, &reference.get("name"), &["tigera-operator"], report);
        }
    }
    let peers = project.of_kind(Kind::BGPPeer).map(|peer| (peer, "password.secretKeyRef"));
    let meshes = project.of_kind(Kind::BGPConfiguration).map(|mesh| (mesh, "nodeMeshPassword.secretKeyRef"));
    for (user, keys) in peers.chain(meshes) {
        let reference = user.spec().dig(keys);
        if let Some(secret) = secrets.find(user, &reference.get("name"), &["calico-system", "kube-system"], report)
            && let Some(key) = reference.get("key").as_str()
            && lacks_key(secret, key)
        {
            let message = format!("the Secret {} has no key {}", quoted(secret.name()), quoted(key));
            report.add(user, reference.get("key"), message);
        }
    }
}

/// A Secret with no data at all is one that something else fills.
fn lacks_key(secret: &Document, key: &str) -> bool {
    let maps = ["data", "stringData"].map(|field| secret.root().get(field).as_map());
    maps.iter().flatten().any(|map| !map.is_empty()) && !maps.iter().flatten().any(|map| map.contains_key(key))
}
