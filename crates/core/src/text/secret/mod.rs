//! What is secret, and how it is kept out of diagnostics, diffs and logs. No other module decides either.
//!
//! Four things are secret: a Secret's data, a password, the credentials and query of a URL, and any text that a caller
//! marks as sensitive. In Hiera data and Ansible variables, so is what a reference takes from a credential.

mod change;
mod keys;
pub(crate) mod lines;
mod paths;
mod url;
mod values;

pub use change::hide_change;
pub use keys::may_be_secret;
pub(crate) use keys::{HIDDEN, is_valid_key, names_credential};
pub(crate) use paths::{is_password_path, password_in_key, path_into_data, shown_path};
pub use url::{strip_credentials, strip_url};
pub use values::Secrets;
