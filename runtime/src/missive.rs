//! A letter that is carried by those who do not know its type.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use crate::Error;
use crate::kind::AnyKind;
use crate::piece::encode;

trait Contents: Any + Send + Sync {
    fn bytes(&self) -> Vec<u8>;
}

impl<T: Any + Send + Sync + Serialize> Contents for T {
    fn bytes(&self) -> Vec<u8> {
        encode(self)
    }
}

/// What a missive holds once it is deserialised, until a kind has opened it.
#[derive(Serialize)]
struct Sealed(ByteBuf);

#[derive(Clone)]
pub(crate) struct Missive(Arc<dyn Contents>);

impl Missive {
    pub fn new(letter: impl Any + Send + Sync + Serialize) -> Self {
        Self(Arc::new(letter))
    }

    #[inline]
    pub fn letter(&self) -> &dyn Any {
        &*self.0
    }

    /// Makes one that was deserialised a letter of `kind` again.
    pub fn open(&mut self, kind: &dyn AnyKind) -> Result<(), Error> {
        if let Some(Sealed(bytes)) = self.letter().downcast_ref() {
            *self = kind.decode_letter(bytes)?;
        }
        Ok(())
    }
}

impl Serialize for Missive {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&Contents::bytes(&*self.0))
    }
}

impl<'de> Deserialize<'de> for Missive {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        ByteBuf::deserialize(from).map(|bytes| Self::new(Sealed(bytes)))
    }
}
