//! Turns the bytes of a file into a [`Source`].

use crate::codes::input;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{MAX_BYTES, Source};

impl Source {
    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, Box<Diagnostic>> {
        let (source, refusal) = Self::decode_lossy(name.into(), &bytes);
        refusal.map_or(Ok(source), Err)
    }

    /// Like [`Source::decode`], but a file that is refused also gives its text, with U+FFFD for each bad byte.
    pub(crate) fn decode_lossy(name: String, bytes: &[u8]) -> (Self, Option<Box<Diagnostic>>) {
        if bytes.len() as u64 > MAX_BYTES {
            return (Self::new(&name, ""), Some(Box::new(Self::too_large(&name))));
        }
        let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        let cause = match (is_damaged, encoding == encoding_rs::UTF_8) {
            (true, true) => "the file holds a byte that is not UTF-8",
            (true, false) => "the file is damaged UTF-16",
            (false, _) => "the file holds a zero byte",
        };
        let refusal = text.find(if is_damaged { char::REPLACEMENT_CHARACTER } else { '\0' }).map(|offset| {
            let before = &text[..offset];
            Box::new(Diagnostic {
                line: u32::try_from(before.matches('\n').count() + 1).ok(),
                column: u32::try_from(before.chars().rev().take_while(|&c| c != '\n').count() + 1).ok(),
                ..Diagnostic::new(&input::BAD_ENCODING, cause)
                    .help("save it as UTF-8, or as UTF-16 with a byte order mark")
                    .in_file(&name)
            })
        });
        let has_mark = encoding != encoding_rs::UTF_8 || text.len() != bytes.len();
        let mut source = Self::new(name, text);
        source.marked_encoding = has_mark.then_some(encoding);
        (source, refusal)
    }

    /// `text` in the encoding that this source was decoded from, with its byte order mark.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        // encoding_rs reads UTF-16 but does not write it.
        match self.marked_encoding {
            Some(encoding) if encoding == encoding_rs::UTF_16LE => {
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == encoding_rs::UTF_16BE => {
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Some(_) => marked.into_bytes(),
            None => text.into(),
        }
    }

    /// The refusal of an input that is larger than [`MAX_BYTES`].
    pub fn too_large(name: &str) -> Diagnostic {
        Diagnostic::new(&input::LIMIT_EXCEEDED, "the file is larger than 1 GiB").help("split it").in_file(name)
    }
}
