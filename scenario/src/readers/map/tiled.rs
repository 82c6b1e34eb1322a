//! Tiled's maps. No image is read.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use townsfolk_runtime::Cell;

use super::shapes::Object;
use super::{MapFile, tiles, tmx};
use crate::{Problem, Source};

const MOST_TILES: u64 = 1 << 30;
const RESAVE: &str = "save the map again from Tiled";

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    orientation: String,
    width: u32,
    height: u32,
    tilewidth: std::num::NonZeroU32,
    tileheight: std::num::NonZeroU32,
    #[serde(default)]
    tilesets: Vec<Tileset>,
    #[serde(default)]
    layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tileset {
    firstgid: u32,
    source: Option<String>,
    tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tile {
    id: u32,
    #[serde(rename = "type", alias = "class")]
    class: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Layer {
    name: String,
    offsetx: f64,
    offsety: f64,
    encoding: String,
    compression: String,
    data: Option<Value>,
    chunks: Vec<Chunk>,
    objects: Vec<serde_json::Map<String, Value>>,
    layers: Vec<Layer>,
    /// Whether it holds the walls, or is in a group that does.
    #[serde(skip)]
    is_collision: bool,
}

#[derive(Deserialize)]
struct Chunk {
    x: i32,
    y: i32,
    width: u32,
    height: u32,
    data: Value,
}

fn json(name: &str, text: &str) -> Result<Value, Problem> {
    if text.trim_start().starts_with('<') {
        return tmx::to_json(name, text);
    }
    serde_json::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (line + error.column().saturating_sub(1)).min(text.len());
        Problem::new(format_args!("this is not valid JSON: {error}")).at(name, text, at..at).help(RESAVE)
    })
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        Problem::new(format_args!("this is not as Tiled writes a map: {error}")).help(RESAVE)
    })
}

/// Puts the layers of groups among the rest, each with its groups' offsets.
fn flatten(layers: Vec<Layer>, outer: &Layer, is_collision: &dyn Fn(&str) -> bool, all: &mut Vec<Layer>) {
    for mut layer in layers {
        (layer.offsetx, layer.offsety) = (layer.offsetx + outer.offsetx, layer.offsety + outer.offsety);
        layer.is_collision = outer.is_collision || is_collision(layer.name.trim());
        flatten(std::mem::take(&mut layer.layers), &layer, is_collision, all);
        all.push(layer);
    }
}

/// The files that a map refers to.
struct Library<'a> {
    folder: &'a Path,
    source: &'a mut Source,
    templates: BTreeMap<String, Value>,
    /// The class of each tile that has one.
    classes: BTreeMap<u32, String>,
}

impl Library<'_> {
    fn read(&mut self, what: &str, file: &str) -> Result<Value, Problem> {
        let path = std::path::absolute(self.folder.join(file)).unwrap_or_else(|_| file.into());
        let (name, text) = self.source.table(&mut path.display().to_string()).map_err(|_| {
            Problem::new(format_args!("the {what} `{file}` is missing, or cannot be read")).help(
                format_args!(
                    "put it at {}, or embed it in the map; its images are not needed",
                    path.display()
                ),
            )
        })?;
        json(&name, &text)
    }

    fn add_tileset(&mut self, own: Tileset) -> Result<(), Problem> {
        let tiles = match &own.source {
            Some(file) => typed::<Tileset>(self.read("tileset", file)?)?.tiles,
            None => own.tiles,
        };
        self.classes.extend(tiles.into_iter().map(|tile| (own.firstgid.saturating_add(tile.id), tile.class)));
        Ok(())
    }

    /// An object with whatever it leaves to its template or its tile.
    fn object(&mut self, mut keys: serde_json::Map<String, Value>) -> Result<Object, Problem> {
        let tile = keys.get("gid").and_then(Value::as_u64).map(|tile| tile as u32 & tiles::TILE);
        if let Some(Value::String(file)) = keys.remove("template") {
            if !self.templates.contains_key(&file) {
                let template = self.read("template", &file)?;
                self.templates.insert(file.clone(), template);
            }
            for (key, value) in self.templates[&file]["object"].as_object().into_iter().flatten() {
                keys.entry(key).or_insert_with(|| value.clone());
            }
        }
        let mut object: Object = typed(keys.into())?;
        if object.class.is_empty() {
            object.class = tile.and_then(|tile| self.classes.get(&tile)).cloned().unwrap_or_default();
        }
        Ok(object)
    }
}

/// An open map as large as the document says, or else as its chunks reach.
fn bounds(document: &Document, layers: &[Layer]) -> Result<MapFile, Problem> {
    let chunks = || layers.iter().flat_map(|layer| &layer.chunks);
    let span = |along: fn(&Chunk) -> (i32, u32), side: u32| {
        let low = chunks().map(|chunk| i64::from(along(chunk).0)).min().unwrap_or(0);
        let high = chunks().map(along).map(|(start, side)| i64::from(start) + i64::from(side)).max();
        (low, high.map_or(side.into(), |high| high.abs_diff(low)))
    };
    let (left, width) = span(|chunk| (chunk.x, chunk.width), document.width);
    let (top, height) = span(|chunk| (chunk.y, chunk.height), document.height);
    Ok(MapFile { origin: [left, top], ..MapFile::open(width, height)? })
}

fn lay_tiles(map: &mut MapFile, layer: &Layer, shift: [f64; 2]) -> Result<(), Problem> {
    let mut count = 0;
    for chunk in &layer.chunks {
        let size = u64::from(chunk.width) * u64::from(chunk.height);
        let tiles =
            tiles::decode(&chunk.data, &layer.encoding, &layer.compression, size).map_err(|error| {
                Problem::new(format_args!("cannot read the layer `{}`: {error}", layer.name)).help(RESAVE)
            })?;
        for (at, _) in (0..).zip(tiles).filter(|&(_, tile)| tile != 0) {
            let along = |axis: usize, start: i32, step: u32| {
                (f64::from(start) + f64::from(step) + shift[axis]).round() as i32
            };
            let cell =
                Cell { x: along(0, chunk.x, at % chunk.width), y: along(1, chunk.y, at / chunk.width) };
            if layer.is_collision {
                map.block(cell);
            }
            count += 1;
        }
    }
    map.layers.extend((!layer.chunks.is_empty()).then(|| (layer.name.clone(), count)));
    Ok(())
}

pub(super) fn read(
    name: &str,
    text: &str,
    path: &Path,
    collision: Option<&str>,
    source: &mut Source,
) -> Result<MapFile, Problem> {
    let mut document: Document = typed(json(name, text)?)?;
    if !["", "orthogonal"].contains(&document.orientation.as_str()) {
        return Err(Problem::new(format_args!(
            "this map is {}, and only orthogonal maps can be read",
            document.orientation
        ))
        .help("in Tiled's map properties, set the orientation of a copy to orthogonal"));
    }
    let names = collision.map_or(vec!["collision", "collisions"], |name| vec![name.trim()]);
    let (is_collision, mut layers) =
        (|name: &str| names.iter().any(|own| own.eq_ignore_ascii_case(name)), Vec::new());
    flatten(std::mem::take(&mut document.layers), &Layer::default(), &is_collision, &mut layers);
    for layer in &mut layers {
        let whole = |data| Chunk { x: 0, y: 0, width: document.width, height: document.height, data };
        layer.chunks.extend(layer.data.take().map(whole));
    }
    let sizes = layers
        .iter()
        .flat_map(|layer| &layer.chunks)
        .map(|chunk| u64::from(chunk.width) * u64::from(chunk.height));
    let mut map = bounds(&document, &layers)?;
    if sizes.fold(0, u64::saturating_add) > MOST_TILES {
        return Err(Problem::new(format_args!("its layers have over {MOST_TILES} tiles in all"))
            .help("keep only the layer of walls in a copy"));
    }
    match collision {
        _ if layers.iter().any(|layer| layer.is_collision) => {}
        Some(name) => return Err(Problem::unknown("layer", name, layers.iter().map(|layer| layer.name.as_str()))),
        None => map.notes.push("has no layer named `collision` or `collisions`, so it has no walls; `collision` can name another".into()),
    }

    let (templates, classes) = Default::default();
    let mut library = Library { folder: path.parent().unwrap_or(path), source, templates, classes };
    document.tilesets.into_iter().try_for_each(|tileset| library.add_tileset(tileset))?;
    let (tile, origin) =
        ([document.tilewidth, document.tileheight].map(|side| f64::from(side.get())), map.origin);
    for layer in layers {
        let offset = [layer.offsetx, layer.offsety];
        let to_cells =
            |at: [f64; 2]| [0, 1].map(|axis| (at[axis] + offset[axis]) / tile[axis] - origin[axis] as f64);
        lay_tiles(&mut map, &layer, to_cells([0.0; 2]))?;
        for keys in layer.objects {
            match library.object(keys)? {
                wall if layer.is_collision => wall.block(&mut map, to_cells),
                object => map.marks.push(object.mark(to_cells)),
            }
        }
    }
    Ok(map)
}
