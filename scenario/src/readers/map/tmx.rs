//! Turns Tiled's XML into the shape of its JSON, so that one reader serves both.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::{Map, Value, json};

use crate::Problem;

type Failure = Box<dyn std::error::Error>;
type Element = (String, Map<String, Value>);

const DEEPEST: usize = 64;
const NUMBERS: [&str; 12] = [
    "x",
    "y",
    "width",
    "height",
    "tilewidth",
    "tileheight",
    "offsetx",
    "offsety",
    "rotation",
    "gid",
    "firstgid",
    "id",
];

fn element(tag: &BytesStart<'_>) -> Result<Element, Failure> {
    let mut keys = Map::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let (key, text) =
            (attribute.key.as_ref().to_owned(), attribute.normalized_value(XmlVersion::Implicit1_0)?);
        let value = match key.as_str() {
            "infinite" => (text == "1").into(),
            number if NUMBERS.contains(&number) => {
                serde_json::from_str(&text).unwrap_or_else(|_| text.into())
            }
            _ => text.into(),
        };
        keys.insert(key, value);
    }
    Ok((tag.name().as_ref().to_owned(), keys))
}

fn attach((name, mut own): Element, (outer, parent): &mut Element) -> Result<(), Failure> {
    let mut push = |list: &str, value: Value| match parent.get_mut(list) {
        Some(Value::Array(items)) => items.push(value),
        _ => drop(parent.insert(list.into(), vec![value].into())),
    };
    match (outer.as_str(), name.as_str()) {
        ("map" | "group", "layer" | "objectgroup" | "group") => {
            own.insert("type".into(), if name == "layer" { "tilelayer".into() } else { name.into() });
            push("layers", own.into());
        }
        ("data" | "chunk", "tile") => push("data", own.remove("gid").unwrap_or(0.into())),
        ("map", "tileset") | ("tileset", "tile") | ("data", "chunk") | ("objectgroup", "object") => {
            push(&format!("{name}s"), own.into());
        }
        ("layer", "data") => parent.extend(own),
        ("template", "object") => drop(parent.insert(name, own.into())),
        ("object", "ellipse" | "point") => drop(parent.insert(name, true.into())),
        ("object", "polygon" | "polyline") => {
            let point = |pair: &str| {
                let (x, y) = pair.split_once(',').ok_or("a point must be x,y")?;
                Ok::<_, Failure>(json!({ "x": x.parse::<f64>()?, "y": y.parse::<f64>()? }))
            };
            let points = own.get("points").and_then(Value::as_str).unwrap_or_default().split_whitespace();
            parent.insert(name, points.map(point).collect::<Result<_, _>>()?);
        }
        _ => {}
    }
    Ok(())
}

fn convert(reader: &mut Reader<&[u8]>) -> Result<Value, Failure> {
    let mut open: Vec<Element> = Vec::new();
    loop {
        let depth = open.len();
        match (reader.read_event()?, open.last_mut()) {
            (Event::Start(_), _) if depth >= DEEPEST => {
                return Err(format!("it is nested over {DEEPEST} deep").into());
            }
            (Event::Start(tag), _) => open.push(element(&tag)?),
            (Event::Text(text), Some((name, keys))) if ["data", "chunk"].contains(&name.as_str()) => {
                keys.extend((!text.trim().is_empty()).then(|| ("data".to_owned(), text.trim().into())));
            }
            (Event::End(_), _) => match (open.pop(), open.last_mut()) {
                (Some(closed), Some(parent)) => attach(closed, parent)?,
                (closed, _) => return Ok(closed.unwrap_or_default().1.into()),
            },
            (Event::Eof, _) => return Err("it ends too soon".into()),
            _ => {}
        }
    }
}

pub(super) fn to_json(name: &str, text: &str) -> Result<Value, Problem> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    convert(&mut reader).map_err(|error| {
        let at = (reader.buffer_position() as usize).saturating_sub(1).min(text.len());
        Problem::new(format_args!("this is not Tiled's XML: {error}"))
            .at(name, text, at..at)
            .help("save it again from Tiled")
    })
}
