//! Who is let in, and as what.
//!
//! A page of any site can make a browser open a WebSocket to loopback, and can give its own name loopback's address.
//! So the `Origin` and the `Host` are checked even where no token is asked for.

use std::net::IpAddr;

use actix_web::http::{StatusCode, Uri, header};
use actix_web::{HttpRequest, web};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use townsfolk_game::protocol::Role;

/// What a client must show.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tokens {
    /// For an owner.
    pub owner: String,
    /// For a player.
    pub player: String,
}

/// Whom a server lets in.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// With none, whoever can reach it is an owner.
    pub tokens: Option<Tokens>,
    /// Names by which it may be asked for, beside `localhost` and its addresses.
    pub hosts: Vec<String>,
    /// Sites whose pages may connect, beside its own, each as in `https://game.example`.
    pub origins: Vec<String>,
}

/// 128 bits from the system, as hexadecimal digits.
pub fn secret() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// What a request says of itself in its address.
#[derive(Default, Deserialize)]
pub(crate) struct Query {
    token: Option<String>,
    role: Option<Role>,
    pub session: Option<String>,
}

pub(crate) type Denial = (StatusCode, &'static str);

fn text<'a>(request: &'a HttpRequest, name: &header::HeaderName) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Query {
    pub fn of(request: &HttpRequest) -> Result<Self, Denial> {
        let query = web::Query::from_query(request.query_string()).map(web::Query::into_inner);
        query.map_err(|_| {
            (
                StatusCode::BAD_REQUEST,
                "the query takes `token`, `session`, and a `role` of `owner` or `player`",
            )
        })
    }
}

impl Access {
    /// An address cannot be made to stand for another machine, as a name can. Behind a router it is not the server's own.
    pub(crate) fn check_host(&self, request: &HttpRequest) -> Result<(), Denial> {
        let authority = text(request, &header::HOST)
            .and_then(|host| host.parse::<actix_web::http::uri::Authority>().ok());
        let is_public = !request.app_config().local_addr().ip().is_loopback();
        let is_own = |host: &str| match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || is_public => true,
            _ => self
                .hosts
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|own| own.eq_ignore_ascii_case(host)),
        };
        match authority.is_some_and(|authority| is_own(authority.host()) && !authority.as_str().contains('@'))
        {
            true => Ok(()),
            false => Err((
                StatusCode::FORBIDDEN,
                "this server does not go by that name; `--allow-host NAME` adds one",
            )),
        }
    }

    /// A program that is no browser sends no `Origin`.
    pub(crate) fn check_origin(&self, request: &HttpRequest) -> Result<(), Denial> {
        let Some(origin) = text(request, &header::ORIGIN) else { return Ok(()) };
        let site =
            origin.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let is_own = site
            .as_ref()
            .and_then(Uri::authority)
            .zip(text(request, &header::HOST))
            .is_some_and(|(site, host)| site == host);
        match is_own
            || self.origins.iter().any(|allowed| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin))
        {
            true => Ok(()),
            false => Err((
                StatusCode::FORBIDDEN,
                "pages of that site may not connect; `--allow-origin URL` lets them",
            )),
        }
    }

    /// An owner can ask to be a player, and not the other way round.
    pub(crate) fn role(&self, request: &HttpRequest, query: &Query) -> Result<Role, Denial> {
        let Some(tokens) = &self.tokens else { return Ok(query.role.unwrap_or_default()) };
        let bearer = text(request, &header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|value| value.0.eq_ignore_ascii_case("bearer"));
        let shown = bearer.map(|value| value.1).or(query.token.as_deref()).unwrap_or_default();
        let [is_owner, is_player] = [&tokens.owner, &tokens.player]
            .map(|token| !shown.is_empty() && bool::from(token.as_bytes().ct_eq(shown.as_bytes())));
        match query.role {
            role if is_owner => Ok(role.unwrap_or_default()),
            Some(Role::Owner) if is_player => Err((StatusCode::FORBIDDEN, "this is a player's token")),
            _ if is_player => Ok(Role::Player),
            _ => Err((
                StatusCode::UNAUTHORIZED,
                "give the token, as `Authorization: Bearer TOKEN` or `?token=TOKEN`",
            )),
        }
    }
}
