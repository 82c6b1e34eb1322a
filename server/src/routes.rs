//! What each address serves. Every request passes the check of its `Host` first.

use actix_web::http::{Method, StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use townsfolk_game::protocol::{Role, schema};

use crate::access::{Denial, Query};
use crate::{Shared, socket, viewer};

fn plain(status: StatusCode, text: impl Into<String>) -> HttpResponse {
    HttpResponse::build(status).content_type("text/plain; charset=utf-8").body(text.into())
}

fn metrics(request: &HttpRequest, shared: &Shared) -> Result<HttpResponse, Denial> {
    // The counters have the names of events, which a player is not to know.
    match (shared.access.role(request, &Query::of(request)?)?, &shared.metrics) {
        (Role::Player, _) => Err((StatusCode::FORBIDDEN, "the metrics are for an owner")),
        (_, None) => Err((StatusCode::NOT_FOUND, "this program has a recorder of metrics of its own")),
        (_, Some(metrics)) => Ok(HttpResponse::Ok()
            .content_type("text/plain; version=0.0.4; charset=utf-8")
            .body(metrics.render())),
    }
}

pub(crate) async fn answer(
    request: HttpRequest,
    body: web::Payload,
    shared: web::Data<Shared>,
) -> HttpResponse {
    let outcome = shared.access.check_host(&request).and_then(|()| match request.path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            Err((StatusCode::METHOD_NOT_ALLOWED, "commands go over the WebSocket at /ws"))
        }
        "/ws" => socket::open(&request, body, shared.clone()),
        "/metrics" => metrics(&request, &shared),
        "/healthz" if shared.remote.is_sound() => Ok(plain(StatusCode::OK, "ok\n")),
        "/healthz" => Err((
            StatusCode::SERVICE_UNAVAILABLE,
            "the world has failed, and stands until `load` or `restart`",
        )),
        "/schema.json" => Ok(HttpResponse::Ok().json(schema())),
        path => {
            viewer::file(path).ok_or((StatusCode::NOT_FOUND, "there is nothing here; the viewer is at /"))
        }
    });
    let mut response = outcome.unwrap_or_else(|(status, why)| plain(status, format!("{why}\n")));
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, header::HeaderValue::from_static("nosniff"));
    response
}
