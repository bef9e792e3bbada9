//! Stands in for Parquet in a build without it.

use super::{Open, Spec};
use crate::error::Error;

pub(super) const SPEC: Spec = Spec {
    names: &["parquet"],
    extensions: &["parquet"],
    own_extension: "parquet",
    open: Open::File(|| Err(Error::usage("writing Parquet needs the feature `parquet`"))),
    ..Spec::PLAIN
};
