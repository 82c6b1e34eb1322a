//! The tiles of a Tiled layer, in each of its encodings.

use std::io::Read;

use base64::Engine;
use flate2::read::{GzDecoder, ZlibDecoder};
use serde_json::Value;

type Failure = Box<dyn std::error::Error>;

/// The rest of a tile's number is flags for how it is flipped.
pub(super) const TILE: u32 = 0x0FFF_FFFF;

/// The numbers of `count` tiles, with 0 for none.
pub(super) fn decode(
    data: &Value,
    encoding: &str,
    compression: &str,
    count: u64,
) -> Result<Vec<u32>, Failure> {
    let tiles: Vec<u32> = match (data, encoding) {
        (Value::String(text), "base64") => {
            let packed = base64::engine::general_purpose::STANDARD
                .decode(text.split_whitespace().collect::<String>())?;
            let unpacked: Box<dyn Read> = match compression {
                "" => Box::new(&packed[..]),
                "zlib" => Box::new(ZlibDecoder::new(&packed[..])),
                "gzip" => Box::new(GzDecoder::new(&packed[..])),
                "zstd" => Box::new(zstd::Decoder::new(&packed[..])?),
                other => return Err(format!("`{other}` is no compression of Tiled's").into()),
            };
            let mut bytes = Vec::new();
            unpacked.take(4 * count + 4).read_to_end(&mut bytes)?;
            bytes.as_chunks().0.iter().map(|&tile| u32::from_le_bytes(tile)).collect()
        }
        (Value::String(text), "csv") => {
            text.split(',').map(|tile| tile.trim().parse()).collect::<Result<_, _>>()?
        }
        (Value::String(_), other) => return Err(format!("`{other}` is no encoding of Tiled's").into()),
        (list, _) => serde::Deserialize::deserialize(list)?,
    };
    if tiles.len() as u64 != count {
        return Err(format!("it does not have the {count} tiles of its size").into());
    }
    Ok(tiles.into_iter().map(|tile| tile & TILE).collect())
}
