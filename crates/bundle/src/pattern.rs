//! Patterns over CRD names.

/// Whether all of `name` fits `pattern`, in which `*` stands for any text and `?` for one character.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.as_bytes(), name.as_bytes());
    let (mut in_pattern, mut in_name) = (0, 0);
    // Only the last `*` ever needs to take more, so there is one place to go back to.
    let mut last_star = None;
    while in_name < name.len() {
        match pattern.get(in_pattern) {
            Some(b'*') => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_name));
            }
            Some(&byte) if byte == b'?' || byte == name[in_name] => {
                in_pattern += 1;
                in_name += 1;
            }
            _ => {
                let Some((after_star, taken_to)) = last_star else { return false };
                (in_pattern, in_name) = (after_star, taken_to + 1);
                last_star = Some((in_pattern, in_name));
            }
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_pattern_covers_the_whole_name() {
        let name = "podmonitors.monitoring.coreos.com";
        for pattern in [name, "*", "podmonitors.*", "*.coreos.com", "*monitor*.co?", "**com*"] {
            assert!(matches(pattern, name), "{pattern}");
        }
        for pattern in ["", "podmonitors", "monitors.*", "*.coreos", "podmonitors.*.org", "*com?"] {
            assert!(!matches(pattern, name), "{pattern}");
        }
    }
}
