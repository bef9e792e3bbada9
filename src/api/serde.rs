//! serde for the types that are written by their names.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::generate::shard::Shard;
use crate::sys::simd::Kernel;

macro_rules! as_string {
    ($($type:ty),*) => {$(
        /// As the string that it displays as.
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        /// From any string that it parses from.
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(de::Error::custom)
            }
        }
    )*};
}
as_string!(Kernel, Shard);
