//! The viewer's files, which are a part of the program. They hold nothing of any world, so they need no token.

use actix_web::HttpResponse;
use actix_web::http::header;

macro_rules! files {
    ($($name:literal),*) => {
        &[$((concat!("/", $name), include_str!(concat!("../viewer/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "connection.js",
    "town.js",
    "camera.js",
    "ground.js",
    "scene.js",
    "colours.js",
    "dom.js",
    "watch.js",
    "inspector.js",
    "charts.js",
    "play.js",
    "talk.js"
];

/// Nothing is loaded from elsewhere, no text of a world can become a script, and no other page can frame this one.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(crate) fn file(path: &str) -> Option<HttpResponse> {
    let path = if ["/", "/play"].contains(&path) { "/index.html" } else { path };
    let (_, text) = FILES.iter().find(|file| file.0 == path)?;
    let kind = match path.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let mut response = HttpResponse::Ok();
    response
        .content_type(kind)
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((header::CACHE_CONTROL, "no-cache"));
    Some(response.body(*text))
}
