//! The types of columns, and the values that go in them.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{BooleanBuilder, Float32Builder, Float64Builder, Int64Builder, StringBuilder};
use arrow_schema::DataType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    Text,
    Number,
    /// A number of 32 bits, as NPCs keep theirs.
    Level,
    Count,
    Truth,
}

impl Type {
    pub(super) fn arrow(self) -> DataType {
        match self {
            Self::Text => DataType::Utf8,
            Self::Number => DataType::Float64,
            Self::Level => DataType::Float32,
            Self::Count => DataType::Int64,
            Self::Truth => DataType::Boolean,
        }
    }
}

pub(crate) enum Column {
    Text(StringBuilder),
    Number(Float64Builder),
    Level(Float32Builder),
    Count(Int64Builder),
    Truth(BooleanBuilder),
}

macro_rules! with_builder {
    ($column:expr, $builder:ident => $what:expr) => {
        match $column {
            Column::Text($builder) => $what,
            Column::Number($builder) => $what,
            Column::Level($builder) => $what,
            Column::Count($builder) => $what,
            Column::Truth($builder) => $what,
        }
    };
}

impl Column {
    pub(super) fn new(form: Type) -> Self {
        match form {
            Type::Text => Self::Text(StringBuilder::new()),
            Type::Number => Self::Number(Float64Builder::new()),
            Type::Level => Self::Level(Float32Builder::new()),
            Type::Count => Self::Count(Int64Builder::new()),
            Type::Truth => Self::Truth(BooleanBuilder::new()),
        }
    }

    pub(super) fn take(&mut self) -> ArrayRef {
        with_builder!(self, builder => Arc::new(builder.finish()))
    }
}

/// A value that a column of its own type takes.
pub(crate) trait Cell {
    fn put(self, column: &mut Column);
}

/// Whatever can be displayed, as text.
pub(crate) struct Shown<T>(pub T);

macro_rules! cells {
    ($($($type:ty),+ => $column:ident, |$value:ident| $stored:expr;)*) => {$($(
        impl Cell for $type {
            #[inline]
            fn put(self, column: &mut Column) {
                let (Column::$column(builder), $value) = (column, self) else { unreachable!("a cell of another type") };
                builder.append_option($stored);
            }
        }
    )+)*};
}

// Empty text and NaN are missing values, as they would be in CSV.
cells! {
    &str, &String, String, Cow<'_, str> => Text, |text| Some(text).filter(|text| !text.is_empty());
    f64 => Number, |number| Some(number).filter(|number| !number.is_nan());
    f32 => Level, |number| Some(number);
    u8, u16, u32 => Count, |count| Some(count.into());
    u64, usize => Count, |count| i64::try_from(count).ok();
    i64 => Count, |count| Some(count);
    bool => Truth, |truth| Some(truth);
}

impl<T: Cell> Cell for Option<T> {
    #[inline]
    fn put(self, column: &mut Column) {
        match self {
            Some(value) => value.put(column),
            None => with_builder!(column, builder => builder.append_null()),
        }
    }
}

impl<T: Display> Cell for Shown<T> {
    fn put(self, column: &mut Column) {
        let Column::Text(builder) = column else { unreachable!("a cell of another type") };
        // Writing to a builder cannot fail.
        let _ = write!(builder, "{}", self.0);
        builder.append_value("");
    }
}
