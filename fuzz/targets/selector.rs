//! A selector prints to text that parses to the same tree, and a fault lies inside the text.

#![no_main]

use calicogen_core::selector::Selector;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Selector::parse(text) {
        Ok(selector) => {
            selector.matches(&|key| text.get(key.len()..));
            assert_eq!(Selector::parse(&selector.to_string()), Ok(selector));
        }
        Err(error) => assert!(text.get(error.range.clone()).is_some(), "{error}"),
    }
});
