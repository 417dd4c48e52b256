//! The flat keys of an Installation that are more than a copy.

use serde_json::{Map, Value, json};

use super::convert::{Converter, sorted};
use super::renderer::spec_path;
use super::{selectors, spelling};
use crate::calico::kind::Kind;
use crate::calico::operator::default_cni;
use crate::codes::{Release, input};
use crate::schema::{Schema, Shape};
use crate::text::node::{Entry, Node};
use crate::text::path::Path;
use crate::text::wording::quoted;

/// The one-word keys that the kadet generator reads itself. Like the snake_case ones, they are absent when null.
const OWN_WORDS: [&str; 6] = ["type", "ipam", "bgp", "mtu", "cidr", "encapsulation"];

/// The value of a flat key.
pub(super) fn flat_field(field: &str, node: &Node, release: Release, converter: &mut Converter<'_>) -> Value {
    let to = spec_path(field);
    converter.moved(|| to.clone());
    match field {
        "cni" | "calicoNetwork" => either_spelling(node, release, &to, converter),
        "imagePullSecrets" => pull_secrets(node, shapes(release, &to).next(), converter),
        _ => converter.value(node, shapes(release, &to).next()),
    }
}

/// Gives a flat `cni` without `type` that of `spec.cni`, else that of the provider.
pub(super) fn default_cni_type(spec: &mut Map<String, Value>, entry: &Node) {
    if entry.get("cni").and_then(Node::as_map).is_none_or(<[Entry]>::is_empty) {
        return;
    }
    let of_provider = default_cni(spec.get("kubernetesProvider").and_then(Value::as_str).unwrap_or_default());
    let written = entry.get("spec").and_then(|spec| spec.get("cni")?.get("type")?.as_str());
    if let Some(Value::Object(cni)) = spec.get_mut("cni") {
        cni.entry("type").or_insert_with(|| written.unwrap_or(of_provider).into());
        cni.sort_keys();
    }
}

fn pull_secrets(node: &Node, shape: Option<&Shape>, converter: &mut Converter<'_>) -> Value {
    let secret = |item: &Node, this: &mut Converter<'_>| match item.as_str() {
        Some(name) => json!({"name": this.text(name, item)}),
        None => this.value(item, shape.and_then(Shape::items)),
    };
    match node.as_list() {
        Some(items) => {
            items.iter().enumerate().map(|(index, item)| converter.under(index, |this| secret(item, this))).collect()
        }
        None if node.as_str().is_some() => json!([secret(node, converter)]),
        None => converter.value(node, shape),
    }
}

/// The shapes at a path: the release's, then the other releases'.
fn shapes(release: Release, at: &Path) -> impl Iterator<Item = &'static Shape> {
    Schema::starting_with(release, Kind::Installation).filter_map(|schema| schema.root().at(at))
}

/// `cni`, `calico_network` or a pool, which is rendered at `to`.
fn either_spelling(node: &Node, release: Release, to: &Path, converter: &mut Converter<'_>) -> Value {
    let Some(entries) = node.as_map() else { return converter.value(node, shapes(release, to).next()) };
    if converter.is_tracing() {
        for field in shapes(release, to).flat_map(Shape::property_names) {
            converter.under(spelling::snake_case(field).as_str(), |this| this.moved(|| to.join(field)));
        }
    }
    let mut map = Map::with_capacity(entries.len());
    for Entry { key, value, .. } in entries {
        let spelled = |shape: &'static Shape| match shape.property(key) {
            Some(_) => Some(key.as_str()),
            None => spelling::field_for(key, shape),
        };
        let field = shapes(release, to).find_map(spelled).unwrap_or(key);
        let own = field != key.as_str() || OWN_WORDS.contains(&field);
        if (own && value.is_null()) || (matches!(field, "ipam" | "cidr") && value.is_empty()) {
            continue;
        }
        converter.under(key.as_str(), |this| {
            this.moved(|| to.join(field));
            let rendered = match (field, value.as_list()) {
                ("ipPools", Some(pools)) => {
                    let pool = |(index, pool)| {
                        this.under(index, |this| either_spelling(pool, release, &to.join(field).join(index), this))
                    };
                    pools.iter().enumerate().map(pool).collect()
                }
                ("nodeSelector", _) => selectors::render(value, this),
                _ => this.value(value, shapes(release, to).find_map(|shape| shape.property(field))),
            };
            if map.insert(field.to_owned(), rendered).is_some() {
                let message =
                    format!("{} and {} are the same key", quoted(&spelling::snake_case(field)), quoted(field));
                this.raise(&input::DUPLICATE_KEY, message).at_key().help("remove one");
            }
        });
    }
    sorted(map)
}
