//! The Python extension: it carries a JSON request to the library and its answer back, and runs
//! the command.
//!
//! Conversion and the exception classes live in Python, where the Ansible collection shares them.

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Answers one request. A panic, which would end an Ansible run, comes back as an answer too.
    #[pyfunction]
    fn call(py: Python<'_>, request: &str) -> String {
        py.detach(|| calicogen::protocol::call(request))
    }

    /// Runs the command, whose own name comes first in `arguments`, and returns its exit status.
    #[pyfunction]
    fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| calicogen_cli::run(arguments))
    }
}
