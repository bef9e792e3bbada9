//! Values that are not nested, and how each type is written as text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTemporalType, Date32Type, Decimal128Type, Decimal256Type, Float16Type, Float32Type,
    Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, IntervalDayTimeType,
    IntervalMonthDayNanoType, IntervalYearMonthType, Time32MillisecondType, Time64MicrosecondType,
    Time64NanosecondType, TimestampMicrosecondType, TimestampMillisecondType,
    TimestampNanosecondType, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayRef, FixedSizeBinaryArray, StringArray};
use arrow_buffer::ScalarBuffer;
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use base64::Engine as _;
use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;

pub(super) enum Scalar<'a> {
    Bool(bool),
    Int(i64),
    /// It is finite.
    Float(f64),
    /// The digits of a decimal, or of an integer past 63 bits.
    Exact(String),
    Text(Cow<'a, str>),
}

/// The types of nearly all cells and ids are at hand, and the others are looked up each time.
#[derive(Debug)]
pub(super) enum Scalars {
    Int64(ScalarBuffer<i64>),
    Int32(ScalarBuffer<i32>),
    Strings(StringArray),
    Uuids(FixedSizeBinaryArray),
    Other(ArrayRef),
}

impl Scalars {
    pub fn new(array: &ArrayRef) -> Self {
        match array.data_type() {
            DataType::Int64 => Self::Int64(array.as_primitive::<Int64Type>().values().clone()),
            DataType::Int32 => Self::Int32(array.as_primitive::<Int32Type>().values().clone()),
            DataType::Utf8 => Self::Strings(array.as_string().clone()),
            _ => Self::Other(Arc::clone(array)),
        }
    }

    pub fn uuids(array: &ArrayRef) -> Self {
        match array.data_type() {
            DataType::FixedSizeBinary(16) => Self::Uuids(array.as_fixed_size_binary().clone()),
            _ => Self::new(array),
        }
    }

    /// Old writers store strings as bytes, so those count too.
    pub fn are_text(&self) -> bool {
        match self {
            Self::Int64(_) | Self::Int32(_) => false,
            Self::Strings(_) | Self::Uuids(_) => true,
            Self::Other(array) => {
                matches!(
                    array.data_type(),
                    DataType::Binary | DataType::FixedSizeBinary(_)
                )
            }
        }
    }

    /// The row must not be null.
    #[inline]
    pub fn get(&self, row: usize) -> Scalar<'_> {
        match self {
            Self::Int64(values) => Scalar::Int(values[row]),
            Self::Int32(values) => Scalar::Int(values[row].into()),
            Self::Strings(strings) => Scalar::Text(strings.value(row).into()),
            Self::Uuids(uuids) => uuid(uuids.value(row)),
            Self::Other(array) => other(array.as_ref(), row),
        }
    }

    pub fn bytes(&self, rows: Range<usize>) -> usize {
        let text = |offsets: &[i32]| (offsets[rows.end] - offsets[rows.start]) as usize;
        let own_bytes = match self {
            Self::Strings(strings) => text(strings.value_offsets()),
            Self::Other(array) => match array.data_type() {
                DataType::Binary => text(array.as_binary::<i32>().value_offsets()),
                DataType::FixedSizeBinary(width) => rows.len() * *width as usize,
                _ => 0,
            },
            _ => 0,
        };
        rows.len() * size_of::<i64>() + own_bytes
    }
}

#[inline(never)]
fn other(array: &dyn Array, row: usize) -> Scalar<'_> {
    macro_rules! value {
        ($type:ty) => {
            array.as_primitive::<$type>().value(row)
        };
    }
    macro_rules! decimal {
        ($type:ty) => {
            Scalar::Exact(array.as_primitive::<$type>().value_as_string(row))
        };
    }
    match array.data_type() {
        DataType::Boolean => Scalar::Bool(array.as_boolean().value(row)),
        DataType::Int8 => Scalar::Int(value!(Int8Type).into()),
        DataType::Int16 => Scalar::Int(value!(Int16Type).into()),
        DataType::UInt8 => Scalar::Int(value!(UInt8Type).into()),
        DataType::UInt16 => Scalar::Int(value!(UInt16Type).into()),
        DataType::UInt32 => Scalar::Int(value!(UInt32Type).into()),
        DataType::UInt64 => {
            let value = value!(UInt64Type);
            i64::try_from(value).map_or_else(|_| Scalar::Exact(value.to_string()), Scalar::Int)
        }
        DataType::Float16 => float(value!(Float16Type).into()),
        DataType::Float32 => float(value!(Float32Type).into()),
        DataType::Float64 => float(value!(Float64Type)),
        DataType::Decimal128(..) => decimal!(Decimal128Type),
        DataType::Decimal256(..) => decimal!(Decimal256Type),
        DataType::Binary => binary(array.as_binary::<i32>().value(row)),
        DataType::FixedSizeBinary(_) => binary(array.as_fixed_size_binary().value(row)),
        DataType::Date32 => date::<Date32Type>(array, row, "%F"),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            date::<TimestampMillisecondType>(array, row, "%F %T%.3f +00:00")
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            date::<TimestampMicrosecondType>(array, row, "%F %T%.6f +00:00")
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            date::<TimestampNanosecondType>(array, row, "%F %T%.9f +00:00")
        }
        DataType::Time32(TimeUnit::Millisecond) => {
            time::<Time32MillisecondType>(array, row, "%T%.3f")
        }
        DataType::Time64(TimeUnit::Microsecond) => {
            time::<Time64MicrosecondType>(array, row, "%T%.6f")
        }
        DataType::Time64(TimeUnit::Nanosecond) => {
            time::<Time64NanosecondType>(array, row, "%T%.9f")
        }
        DataType::Interval(IntervalUnit::YearMonth) => {
            text(format!("{} months", value!(IntervalYearMonthType)))
        }
        DataType::Interval(IntervalUnit::DayTime) => {
            let span = value!(IntervalDayTimeType);
            text(format!("{} days {} ms", span.days, span.milliseconds))
        }
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            let span = value!(IntervalMonthDayNanoType);
            text(format!(
                "{} months {} days {} ns",
                span.months, span.days, span.nanoseconds
            ))
        }
        // No type of Parquet is decoded to any other.
        unknown => text(format!("<{unknown}>")),
    }
}

fn text(text: String) -> Scalar<'static> {
    Scalar::Text(text.into())
}

/// JSON has no number for an infinity, and `null` would lose it.
fn float(value: f64) -> Scalar<'static> {
    match value {
        f64::INFINITY => Scalar::Text("Infinity".into()),
        f64::NEG_INFINITY => Scalar::Text("-Infinity".into()),
        _ if value.is_nan() => Scalar::Text("NaN".into()),
        _ => Scalar::Float(value),
    }
}

fn binary(bytes: &[u8]) -> Scalar<'_> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(string) => Scalar::Text(string.into()),
        Err(_) => text(base64::engine::general_purpose::STANDARD.encode(bytes)),
    }
}

fn uuid(bytes: &[u8]) -> Scalar<'static> {
    let mut hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    for at in [20, 16, 12, 8] {
        hex.insert(at, '-');
    }
    text(hex)
}

/// A value that no calendar reaches stays a count.
fn date<T: ArrowTemporalType>(array: &dyn Array, row: usize, format: &str) -> Scalar<'static>
where
    i64: From<T::Native>,
{
    let array = array.as_primitive::<T>();
    match array.value_as_datetime(row) {
        Some(date) => text(date.format(format).to_string()),
        None => Scalar::Int(array.value(row).into()),
    }
}

fn time<T: ArrowTemporalType>(array: &dyn Array, row: usize, format: &str) -> Scalar<'static>
where
    i64: From<T::Native>,
{
    let array = array.as_primitive::<T>();
    match array.value_as_time(row) {
        Some(time) => text(time.format(format).to_string()),
        None => Scalar::Int(array.value(row).into()),
    }
}

impl<'a> Scalar<'a> {
    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Bool(value) => value.to_string().into(),
            Self::Int(value) => value.to_string().into(),
            Self::Float(value) => serde_json::Value::from(value).to_string().into(),
            Self::Exact(digits) => digits.into(),
            Self::Text(text) => text,
        }
    }
}

impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Int(value) => value.serialize(serializer),
            Self::Float(value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Exact(digits) => serde_json::from_str::<&RawValue>(digits)
                .map_err(S::Error::custom)?
                .serialize(serializer),
        }
    }
}
