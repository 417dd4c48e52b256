//! Reads what Whisker's `/flows` answers, as a stream. Its list is one line, however long.
//!
//! The fields are those of `FlowResponse` in whisker-backend/pkg/apis/v1/flows.go.

use std::fmt;
use std::io::{self, BufReader, Read};

use calicogen_core::net::Protocol;
use calicogen_core::wording::quoted;
use compact_str::CompactString;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::error::Category;

use super::ends::EndFields;
use super::log::{Collector, Flows, Port, Report, Reporter};

/// Why a flows file cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FlowsError {
    /// It could not be read.
    #[error("cannot read {file}: {source}")]
    Unreadable {
        /// Its name.
        file: String,
        /// Why.
        source: io::Error,
    },
    /// It is cut off, or holds something else than Whisker's flows.
    #[error("{file}:{line}:{column}: {cause}")]
    Malformed {
        /// Its name.
        file: String,
        /// From 1.
        line: usize,
        /// From 1, in bytes.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// Any answer would rest on nothing.
    #[error("{0} has no flows; Goldmane keeps those of the last hour, and gets them from Felix with some delay")]
    Empty(String),
}

impl Flows {
    /// Reads any number of Whisker's lists, single flows, or the events of its `watch=true`. Errors name it `file`.
    pub fn read(file: &str, bytes: impl Read) -> Result<Self, FlowsError> {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let text = BufReader::with_capacity(1 << 16, WithoutEventPrefix { text, matched: Some(0) });
        let mut json = serde_json::Deserializer::from_reader(text);
        let mut collector = Collector::default();
        while json.end().is_err() {
            (&mut collector).deserialize(&mut json).map_err(|error| explain(file, error))?;
        }
        let flows = collector.finish();
        if flows.connections.is_empty() { Err(FlowsError::Empty(file.to_owned())) } else { Ok(flows) }
    }
}

fn explain(file: &str, error: serde_json::Error) -> FlowsError {
    let (file, line, column, message) = (file.to_owned(), error.line(), error.column().max(1), error.to_string());
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
    let cause = match error.classify() {
        Category::Io => return FlowsError::Unreadable { file, source: error.into() },
        Category::Eof => "the file is cut off in the middle of its flows".to_owned(),
        Category::Syntax => {
            format!("this is not the JSON that Whisker's /flows answers, or a flow is cut off: {message}")
        }
        Category::Data => message.to_owned(),
    };
    FlowsError::Malformed { file, line, column, cause }
}

/// Blanks the `data:` that starts each line of an event stream. No line of JSON starts with a `d`.
struct WithoutEventPrefix<R> {
    text: R,
    /// How much of the prefix this line has had; `None` once it has had anything else.
    matched: Option<usize>,
}

impl<R: Read> Read for WithoutEventPrefix<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        for byte in &mut buffer[..count] {
            self.matched = match self.matched {
                _ if *byte == b'\n' => Some(0),
                Some(matched) if b"data:".get(matched) == Some(byte) => {
                    *byte = b' ';
                    Some(matched + 1)
                }
                _ => None,
            };
        }
        Ok(count)
    }
}

#[derive(PartialEq, Eq, Deserialize)]
enum Action {
    Allow,
    Deny,
}

/// The fields of one object. It is a flow unless it has `items`.
#[derive(Default)]
struct Fields {
    has_items: bool,
    /// The source and the destination.
    ends: [EndFields; 2],
    action: Option<Action>,
    reporter: Option<Reporter>,
    protocol: Option<CompactString>,
    port: Value,
    packets: u64,
    bytes: u64,
}

impl Fields {
    fn add_to(self, collector: &mut Collector) -> Result<(), String> {
        let missing = |key| format!("this is not a flow as Whisker's /flows answers it: it has no `{key}`");
        for (end, key) in self.ends.iter().zip(["source_name", "dest_name"]) {
            if end.name.is_empty() {
                return Err(missing(key));
            }
        }
        let protocol = protocol(self.protocol.as_ref().ok_or_else(|| missing("protocol"))?)?;
        let number = match self.port.as_u64().and_then(|port| port.try_into().ok()) {
            Some(number) => number,
            None if !protocol.has_ports() => 0,
            None if self.port.is_null() => return Err(missing("dest_port")),
            None => return Err(format!("{} is not a port number", quoted(&self.port.to_string()))),
        };
        let was_allowed = self.action.ok_or_else(|| missing("action"))? == Action::Allow;
        let reporter = self.reporter.ok_or_else(|| missing("reporter"))?;
        let report = Report { packets: self.packets, bytes: self.bytes, was_allowed, was_denied: !was_allowed };
        collector.add(&self.ends, Port::new(protocol, number), reporter, report)
    }
}

/// Felix has names of its own for some protocols, and gives the others by number.
fn protocol(text: &str) -> Result<Protocol, String> {
    match text {
        "icmp6" => Ok(Protocol::ICMPV6),
        "ipip" => Ok(Protocol::from_number(4)),
        "esp" => Ok(Protocol::from_number(50)),
        _ => Protocol::parse_any_case(text).map_err(|_| format!("{} is not a protocol", quoted(text))),
    }
}

/// Reads one value: a flow, a list of them, or an answer with such a list. Whisker's empty list is null.
impl<'de> DeserializeSeed<'de> for &mut Collector {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Collector {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what Whisker's /flows answers, or one of its flows")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut fields = Fields::default();
        let text = |map: &mut A| map.next_value::<Option<String>>().map(Option::unwrap_or_default);
        let count = |map: &mut A| match map.next_value()? {
            Value::Null => Ok(0),
            value => {
                value.as_u64().ok_or_else(|| Error::custom(format!("{} is not a count", quoted(&value.to_string()))))
            }
        };
        while let Some(key) = map.next_key::<CompactString>()? {
            let [source, destination] = &mut fields.ends;
            match key.as_str() {
                "items" => fields.has_items = map.next_value_seed(&mut *self).map(|()| true)?,
                "error" => {
                    return Err(Error::custom(format!("Whisker answered with an error: {}", quoted(&text(&mut map)?))));
                }
                "action" => fields.action = map.next_value()?,
                "reporter" => fields.reporter = map.next_value()?,
                "source_name" => source.name = text(&mut map)?,
                "source_namespace" => source.namespace = text(&mut map)?,
                "source_labels" => source.labels = text(&mut map)?,
                "dest_name" => destination.name = text(&mut map)?,
                "dest_namespace" => destination.namespace = text(&mut map)?,
                "dest_labels" => destination.labels = text(&mut map)?,
                "protocol" => fields.protocol = Some(text(&mut map)?.into()),
                "dest_port" => fields.port = map.next_value()?,
                "packets_in" | "packets_out" => fields.packets = fields.packets.saturating_add(count(&mut map)?),
                "bytes_in" | "bytes_out" => fields.bytes = fields.bytes.saturating_add(count(&mut map)?),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        if fields.has_items { Ok(()) } else { fields.add_to(self).map_err(Error::custom) }
    }
}
