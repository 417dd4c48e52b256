//! Single values that a tool hands to Helm as `--set NAME=VALUE`: Argo CD's `parameters`, and the `set` of k3s.

use std::sync::Arc;

use crate::text::node::{Data, Entry, Node, Span};
use crate::text::path::{Path, Step};

/// No real name has more steps, or a higher index.
const LIMIT: usize = 32;

pub(super) struct Setting {
    path: Path,
    name_span: Span,
    value: Node,
}

/// The settings in a map that names the chart or holds its values. `None` stands for one that cannot be read.
pub(super) fn settings(holder: &Node) -> Vec<Option<Setting>> {
    let parameter = |item: &Node| {
        let (name, is_text) = (item.get("name")?, item.get("forceString").and_then(Node::as_bool) == Some(true));
        Setting::new(name.as_str()?, name.span, item.get("value")?, is_text)
    };
    let items = |key| holder.get(key).and_then(Node::as_list).unwrap_or_default();
    let pairs = holder.get("set").and_then(Node::as_map).unwrap_or_default();
    let pairs = pairs.iter().map(|entry| Setting::new(&entry.key, entry.key_span, &entry.value, false));
    ["parameters", "set"].into_iter().flat_map(items).map(parameter).chain(pairs).collect()
}

impl Setting {
    fn new(name: &str, name_span: Span, written: &Node, is_text: bool) -> Option<Self> {
        let (path, text) = (Path::parse(name), written.as_str()?);
        let is_far = |step: &Step| matches!(step, Step::Index(index) if *index > LIMIT);
        let is_plain = !name.contains('\\') && !text.starts_with(['{', '[']);
        if !is_plain
            || !matches!(path.steps(), [Step::Key(_), rest @ ..] if rest.len() < LIMIT && !rest.iter().any(is_far))
        {
            return None;
        }
        // Helm knows these words and whole numbers, whether or not YAML had them in quotes.
        let data = match text.to_lowercase().as_str() {
            _ if is_text => Data::Text(text.into()),
            word @ ("true" | "false") => Data::Bool(word == "true"),
            "null" => Data::Null,
            digits => match digits.parse::<i64>() {
                Ok(number) if number == 0 || !digits.starts_with('0') => Data::Number(number.into()),
                _ => Data::Text(text.into()),
            },
        };
        Some(Self { path, name_span, value: Node { data, span: written.span } })
    }

    /// `values` with this setting in them.
    pub(super) fn over(&self, values: &Node) -> Node {
        self.put(values, self.path.steps())
    }

    fn put(&self, node: &Node, steps: &[Step]) -> Node {
        let blank = Node { data: Data::Null, span: self.name_span };
        let data = match steps {
            [] => return self.value.clone(),
            [Step::Index(index), rest @ ..] => {
                let mut items = node.items().to_vec();
                items.resize(items.len().max(index + 1), blank);
                items[*index] = self.put(&items[*index], rest);
                Data::List(items.into())
            }
            [Step::Key(key), rest @ ..] => {
                let value = self.put(node.get(key).unwrap_or(&blank), rest);
                let key_span = node.entry(key).map_or(self.name_span, |entry| entry.key_span);
                let others = node.pairs().iter().filter(|entry| entry.key != key.as_str()).cloned();
                Data::Map(others.chain([Entry::new(key, key_span, value)]).collect::<Arc<[Entry]>>())
            }
        };
        Node { data, span: if node.span.line > 0 { node.span } else { self.name_span } }
    }
}
