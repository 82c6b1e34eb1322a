//! Rows that agents record, kept in one table for each type.

use std::any::Any;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::piece::{put, take};
use crate::{Error, NpcId, Tick};

/// Something that an agent recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row<R> {
    /// When.
    pub tick: Tick,
    /// Who.
    pub agent: NpcId,
    /// What.
    pub value: R,
}

trait Table: Any + Send {
    fn empty(&self) -> Box<dyn Table>;
    fn absorb(&mut self, other: Box<dyn Table>);
    fn pack(&self, out: &mut Vec<u8>);
    fn unpack(&mut self, bytes: &mut &[u8]) -> Result<(), Error>;
}

type Keep<R> = Arc<dyn Fn(&Row<R>) -> bool + Send + Sync>;

struct Kept<R> {
    rows: Vec<Row<R>>,
    keep: Keep<R>,
}

impl<R: Serialize + DeserializeOwned + Send + 'static> Table for Kept<R> {
    fn pack(&self, out: &mut Vec<u8>) {
        put(out, &self.rows);
    }

    fn unpack(&mut self, bytes: &mut &[u8]) -> Result<(), Error> {
        take("a row", bytes).map(|rows| self.rows = rows)
    }

    fn empty(&self) -> Box<dyn Table> {
        Box::new(Self { rows: Vec::new(), keep: self.keep.clone() })
    }

    fn absorb(&mut self, other: Box<dyn Table>) {
        self.rows
            .append(&mut (other as Box<dyn Any>).downcast::<Self>().expect("tables come in one order").rows);
    }
}

#[derive(Default)]
pub(crate) struct Rows(Vec<Box<dyn Table>>);

impl Rows {
    pub fn open<R: Serialize + DeserializeOwned + Send + 'static>(&mut self, keep: Keep<R>) {
        match self.table::<R>() {
            Some(table) => table.keep = keep,
            None => self.0.push(Box::new(Kept { rows: Vec::new(), keep })),
        }
    }

    #[inline]
    fn table<R: 'static>(&mut self) -> Option<&mut Kept<R>> {
        self.0.iter_mut().find_map(|table| (&mut **table as &mut dyn Any).downcast_mut())
    }

    #[inline]
    pub fn push<R: 'static>(&mut self, tick: Tick, agent: NpcId, value: R) {
        if let Some(Kept { rows, keep }) = self.table() {
            rows.extend(Some(Row { tick, agent, value }).filter(|row| keep(row)));
        }
    }

    /// The rows of one type by tick and agent, which is the same order on any number of threads.
    pub fn take<R: 'static>(&mut self) -> Vec<Row<R>> {
        let mut rows = self.table().map(|table| std::mem::take(&mut table.rows)).unwrap_or_default();
        rows.sort_by_key(|row| (row.tick, row.agent));
        rows
    }

    /// The same tables, with no rows.
    pub fn empty(&self) -> Self {
        Self(self.0.iter().map(|table| table.empty()).collect())
    }

    pub fn take_all(&mut self) -> Self {
        let empty = self.empty();
        std::mem::replace(self, empty)
    }

    /// Takes over the rows of those of `other`'s tables that it has too.
    pub fn adopt(&mut self, other: Self) {
        let kind = |table: &dyn Table| (table as &dyn Any).type_id();
        for other in other.0 {
            if let Some(table) = self.0.iter_mut().find(|table| kind(&***table) == kind(&*other)) {
                table.absorb(other);
            }
        }
    }

    pub fn pack(&self, out: &mut Vec<u8>) {
        self.0.iter().for_each(|table| table.pack(out));
    }

    /// The same tables, with the rows that another process has packed.
    pub fn unpack(&self, bytes: &mut &[u8]) -> Result<Self, Error> {
        let mut rows = self.empty();
        rows.0.iter_mut().try_for_each(|table| table.unpack(bytes)).map(|()| rows)
    }

    pub fn absorb(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(table, other)| table.absorb(other));
    }
}
