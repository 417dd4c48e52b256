//! The manifests as data.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::common::{Checks, Context, Result};
use crate::Checked;

pub type Request = Checks;

pub struct Answer(Arc<Checked>);

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.outputs().map(|document| &document.value))
    }
}

pub fn run(request: Request, context: &mut Context) -> Result<Answer> {
    request.valid(context).map(Answer)
}
