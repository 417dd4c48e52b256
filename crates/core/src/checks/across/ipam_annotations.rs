//! The annotations by which pods, namespaces and Services ask for pools and addresses.

use crate::calico::Pool;
use crate::calico::document::Document;
use crate::calico::field::Field;
use crate::calico::lookup::{pools, split_by_source};
use crate::calico::net::{Cidr, Family, parse_address};
use crate::calico::project::Project;
use crate::checks::check::{Check, ProjectReporter};
use crate::codes::controllers as codes;
use crate::text::wording::{did_you_mean, quoted};

pub(super) const CHECKS: &[Check] = &[
    Check::project(&codes::INVALID_IPAM_ANNOTATION, invalid_ipam_annotation),
    Check::project(&codes::ANNOTATED_POOL_UNUSABLE, annotated_pool_unusable),
];

/// The kind of object that has an annotation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Pod,
    Namespace,
    Service,
    /// The object around a pod template, such as a Deployment.
    Controller,
}

/// What an annotation's list holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Items {
    Pools(Family),
    /// Addresses that IPAM hands out.
    PoolAddresses,
    Addresses,
    Texts,
}

type Annotation = (&'static str, &'static [Holder], Items);

const ANNOTATIONS: &[Annotation] = &[
    ("cni.projectcalico.org/ipv4pools", &[Holder::Pod, Holder::Namespace], Items::Pools(Family::V4)),
    ("cni.projectcalico.org/ipv6pools", &[Holder::Pod, Holder::Namespace], Items::Pools(Family::V6)),
    ("cni.projectcalico.org/ipFamilies", &[Holder::Pod, Holder::Namespace], Items::Texts),
    ("cni.projectcalico.org/ipAddrs", &[Holder::Pod], Items::PoolAddresses),
    ("cni.projectcalico.org/ipAddrsNoIpam", &[Holder::Pod], Items::Addresses),
    ("cni.projectcalico.org/floatingIPs", &[Holder::Pod], Items::Addresses),
    ("cni.projectcalico.org/allowedSourcePrefixes", &[Holder::Pod], Items::Texts),
    ("projectcalico.org/ipv4pools", &[Holder::Service], Items::Pools(Family::V4)),
    ("projectcalico.org/ipv6pools", &[Holder::Service], Items::Pools(Family::V6)),
    ("projectcalico.org/loadBalancerIPs", &[Holder::Service], Items::PoolAddresses),
];

/// An annotation in the input that is one of [`ANNOTATIONS`], or nearly.
struct Written<'a> {
    document: &'a Document,
    holder: Holder,
    field: Field<'a>,
    meant: &'static Annotation,
}

impl Written<'_> {
    fn is_read(&self) -> bool {
        self.field.name() == self.meant.0 && self.meant.1.contains(&self.holder)
    }

    fn items(&self) -> Option<Vec<String>> {
        serde_json::from_str(self.field.as_str()?).ok()
    }
}

fn holders(document: &Document) -> Vec<(Holder, Field<'_>)> {
    let around = |template| vec![(Holder::Controller, document.root()), (Holder::Pod, document.spec().dig(template))];
    match (document.api_version(), document.kind_name()) {
        ("v1", "Pod") => vec![(Holder::Pod, document.root())],
        ("v1", "Namespace") => vec![(Holder::Namespace, document.root())],
        ("v1", "Service") => vec![(Holder::Service, document.root())],
        ("apps/v1", _) | ("batch/v1", "Job") => around("template"),
        ("batch/v1", "CronJob") => around("jobTemplate.spec.template"),
        _ => Vec::new(),
    }
}

fn written(project: &Project) -> Vec<Written<'_>> {
    let mut found = Vec::new();
    for document in project.documents.iter().filter(|document| document.calico_kind().is_none()) {
        for (holder, top) in holders(document) {
            for (key, field) in top.dig("metadata.annotations").entries().filter(|(key, _)| key.contains("calico")) {
                let name = |key: &str| key.rsplit('/').next().unwrap_or_default().to_lowercase();
                let distance = |known: &Annotation| strsim::osa_distance(&name(known.0), &name(key));
                let near = ANNOTATIONS.iter().filter(|known| distance(known) <= 1);
                let meant = near.min_by_key(|known| (distance(known), !known.1.contains(&holder)));
                found.extend(meant.map(|meant| Written { document, holder, field, meant }));
            }
        }
    }
    found
}

fn invalid_ipam_annotation(project: &Project, report: &mut ProjectReporter) {
    let all = written(project);
    for (position, annotation) in all.iter().enumerate() {
        let Written { document, holder, ref field, meant: &(key, holders, items) } = *annotation;
        let kind = document.kind_name();
        // Charts often put the same annotations on a Deployment and on its template, which comes next.
        let mut of_document = all[position..].iter().take_while(|other| std::ptr::eq(other.document, document));
        if holder == Holder::Controller && of_document.any(|other| other.is_read() && other.meant.0 == key) {
            continue;
        }
        if !holders.contains(&holder) {
            let help = if holders == [Holder::Service] {
                "it belongs on a Service"
            } else {
                "it belongs on the pods, or in their template"
            };
            report
                .add(document, field, format!("Calico does not read this annotation on a {kind}"))
                .at_key()
                .help(help);
        } else if field.name() != key {
            let message = format!("Calico reads no annotation {} on a {kind}", quoted(field.name()));
            report.add(document, field, message).at_key().help(format!("write `{key}`"));
        } else if let Some(texts) = annotation.items() {
            let takes_addresses = matches!(items, Items::Addresses | Items::PoolAddresses);
            for text in texts.iter().filter(|text| takes_addresses && parse_address(text).is_err()) {
                report.add(document, field, format!("{} is not an address", quoted(text)));
            }
        } else if !field.is("") {
            let help = "write each item in double quotes and the list in single ones: `'[\"first\", \"second\"]'`";
            report.add(document, field, format!("`{key}` takes a text that holds a JSON list of texts")).help(help);
        }
    }
}

fn annotated_pool_unusable(project: &Project, report: &mut ProjectReporter) {
    let annotations: Vec<_> = written(project).into_iter().filter(Written::is_read).collect();
    let pools = if annotations.is_empty() { return } else { pools(project) };
    let (of_installation, _) = split_by_source(&pools);
    let names: Vec<_> = pools.iter().map(|pool| pool.name(of_installation).unwrap_or_default()).collect();
    for annotation in annotations.iter().filter(|_| !pools.is_empty()) {
        let usage = if annotation.holder == Holder::Service { "LoadBalancer" } else { "Workload" };
        for text in annotation.items().unwrap_or_default() {
            let mut say = |message: String, help| {
                report.add(annotation.document, &annotation.field, message).help_if(help);
            };
            let found = match (annotation.meant.2, Cidr::parse_or_address(&text)) {
                (Items::Pools(_), Ok(range)) => {
                    pools.iter().find(|pool| pool.cidr.map(Cidr::masked) == Some(range.masked()))
                }
                (Items::Pools(_), Err(_)) => names.iter().position(|name| *name == text).map(|index| &pools[index]),
                (Items::PoolAddresses, Ok(address)) => {
                    pools.iter().find(|pool| pool.cidr.is_some_and(|cidr| cidr.contains_address(address.address())))
                }
                _ => continue,
            };
            match found {
                Some(pool) => {
                    if let Some(why) = why_unusable(pool, annotation.meant.2, usage) {
                        say(format!("{pool} {why}"), None);
                    }
                }
                None => {
                    let help = did_you_mean(&text, names.iter().map(AsRef::as_ref));
                    let help = help.unwrap_or_else(|| "define it, unless the cluster has it already".to_owned());
                    say(format!("the input has no pool for {}", quoted(&text)), Some(help));
                }
            }
        }
    }
}

fn why_unusable(pool: &Pool<'_>, items: Items, usage: &str) -> Option<String> {
    match items {
        Items::Pools(family) if pool.family() != Some(family) => Some("is of the other address family".to_owned()),
        _ if pool.is_disabled() => Some("is disabled".to_owned()),
        _ => (!pool.allows(usage)).then(|| format!("does not allow the use `{usage}`")),
    }
}
