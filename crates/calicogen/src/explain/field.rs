//! What a release's schema says about one field.

use calicogen_core::Kind;
use calicogen_core::render::{SECTIONS, Section, spelling};
use calicogen_core::schema::{Schema, Shape, Type, releases_where};
use calicogen_core::{Path, Step};
use serde_json::Value;

use crate::Release;
use crate::wording::{did_you_mean, listed, quoted};

/// A topic that is neither a rule nor a field.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownTopic(pub(super) String);

const BOUNDS: [(&str, &str); 10] = [
    ("format", "format"),
    ("pattern", "pattern"),
    ("minimum", "at least"),
    ("maximum", "at most"),
    ("minLength", "shortest"),
    ("maxLength", "longest"),
    ("minItems", "fewest items"),
    ("maxItems", "most items"),
    ("minProperties", "fewest keys"),
    ("maxProperties", "most keys"),
];

/// The kind of that name in any letter case, or of that section.
pub(super) fn kind_named(name: &str) -> Option<Kind> {
    let by_section = || SECTIONS.iter().find(|section| section.key == name).map(|section| section.kind);
    Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name)).or_else(by_section)
}

/// `parts` are field names in either spelling, with or without `spec` first.
pub(super) fn facts<'a>(
    kind: Kind,
    parts: impl Iterator<Item = &'a str>,
    release: Release,
) -> Result<String, UnknownTopic> {
    let mut parts = parts.peekable();
    parts.next_if_eq(&"spec");
    let shapes = |path: &Path| {
        Schema::starting_with(release, kind).filter_map(|schema| schema.root().at(path)).collect::<Vec<_>>()
    };
    let mut path = Path::parse("spec");
    for part in parts {
        if shapes(&path).first().is_some_and(|shape| shape.items().is_some()) {
            path.push(0);
        }
        let parents = shapes(&path);
        let named = |&parent: &&'static Shape| {
            parent.property_names().find(|name| *name == part).or_else(|| spelling::field_for(part, parent))
        };
        let Some(field) = parents.iter().find_map(named) else {
            let help = did_you_mean(part, parents.iter().flat_map(|parent| parent.property_names()));
            let help = help.unwrap_or_else(|| format!("`calicogen explain {}` lists the fields", title(kind, &path)));
            return Err(UnknownTopic(format!("{} has no field {}; {help}", title(kind, &path), quoted(part))));
        };
        path.push(field);
    }
    let shape = shapes(&path).first().copied().unwrap_or(Shape::anything());
    Ok(page(kind, &path, shape, release))
}

fn keys(path: &Path) -> impl Iterator<Item = &str> {
    path.steps().iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
}

fn title(kind: Kind, path: &Path) -> String {
    std::iter::once(kind.name()).chain(keys(path)).collect::<Vec<_>>().join(".")
}

fn page(kind: Kind, path: &Path, shape: &Shape, release: Release) -> String {
    let releases = releases_where(kind, |root| root.at(path).is_some());
    let absent = if releases.contains(&release) { String::new() } else { format!("; not in {release}") };
    let mut facts = vec![("type", type_name(shape)), ("releases", listed(releases, "and") + &absent)];
    facts.extend(inventory_key(kind, path).map(|key| ("inventory key", key)));
    let text =
        |value: &Value| value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), str::to_owned);
    for shape in std::iter::once(shape).chain(shape.items()) {
        facts.extend(shape.allowed().map(|values| ("values", listed(values.iter().map(text), "or"))));
        facts.extend(shape.default.as_ref().map(|default| ("default", text(default))));
        facts.extend(BOUNDS.iter().filter_map(|&(keyword, label)| Some((label, text(shape.keywords.get(keyword)?)))));
    }
    if shape.list_type.as_deref() == Some("set") {
        facts.push(("repeats", "refused".to_owned()));
    }
    facts.push(("reference", reference_url(kind)));
    let mut page = title(kind, path) + "\n\n";
    page.extend(facts.into_iter().map(|(label, fact)| format!("  {label:13}  {fact}\n")));
    page + &fields(kind, path, shape.items().unwrap_or(shape))
}

/// Calico's own page on a kind. The operator's kinds share one.
fn reference_url(kind: Kind) -> String {
    let name = kind.name().to_lowercase();
    let page = if kind.is_operator() {
        format!("installation/api#{name}")
    } else {
        format!("resources/{}", name.replace("configuration", "config"))
    };
    format!("https://docs.tigera.io/calico/latest/reference/{page}")
}

fn fields(kind: Kind, path: &Path, holder: &Shape) -> String {
    let both = |name: &str| match spelling::snake_case(name) {
        snake if snake != name && takes_snake_case(kind, path) => format!("{name} ({snake})"),
        _ => name.to_owned(),
    };
    let Some(width) = holder.property_names().map(|name| both(name).len()).max() else { return String::new() };
    let line = |(name, field): (&str, &Shape)| {
        let required = if holder.required.iter().any(|required| required == name) { ", required" } else { "" };
        format!("  {:width$}  {}{required}\n", both(name), type_name(field))
    };
    "\nFields:\n".to_owned() + &holder.properties().map(line).collect::<String>()
}

/// Whether an inventory spells the fields of the map at `path` in snake_case.
fn takes_snake_case(kind: Kind, path: &Path) -> bool {
    match keys(path).collect::<Vec<_>>().as_slice() {
        ["spec"] => true,
        ["spec", "cni" | "calicoNetwork"] | ["spec", "calicoNetwork", "ipPools"] => kind == Kind::Installation,
        _ => false,
    }
}

fn inventory_key(kind: Kind, path: &Path) -> Option<String> {
    let mut key = Section::of(kind)?.key.to_owned() + if kind.has_single_section() { "" } else { ".NAME" };
    for (depth, step) in path.steps().iter().enumerate().skip(1) {
        let parent: Path = path.steps()[..depth].iter().cloned().collect();
        key += &match step {
            Step::Index(_) => "[]".to_owned(),
            Step::Key(field) if takes_snake_case(kind, &parent) => format!(".{}", spelling::snake_case(field)),
            Step::Key(field) => format!(".{field}"),
        };
    }
    Some(key)
}

fn type_name(shape: &Shape) -> String {
    match (shape.type_(), shape.items().or(shape.values())) {
        (Type::Array | Type::Object, Some(each)) => {
            format!("{}, each {}", shape.type_().describe(), each.type_().describe())
        }
        (other, _) => other.describe().to_owned(),
    }
}
