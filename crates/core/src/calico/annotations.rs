//! Kubernetes' rules for annotations, which Calico and the operator apply to theirs too.

use crate::calico::field::Field;
use crate::calico::names::check_qualified;
use crate::text::wording::quoted;

/// The most bytes that the keys and values may have together.
const MAX_BYTES: usize = 256 * 1024;

/// Each fault of a map of annotations, with the entry or the map that has it. An entry that is null counts too.
pub(crate) fn faults<'a>(annotations: &Field<'a>) -> Vec<(Field<'a>, String)> {
    let mut faults = Vec::new();
    let mut bytes = 0;
    for (key, value) in annotations.as_map().into_iter().flatten() {
        bytes += key.len() + value.as_str().map_or(0, str::len);
        if let Err(error) = check_qualified(&key.to_lowercase()) {
            faults.push((annotations.get(key), format!("{} cannot be an annotation's key: {error}", quoted(key))));
        }
    }
    if bytes > MAX_BYTES {
        faults.push((annotations.clone(), format!("the annotations hold {bytes} bytes, and the most is {MAX_BYTES}")));
    }
    faults
}
