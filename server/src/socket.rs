//! One WebSocket: its limits, its heartbeat, and its way to and from the game's thread.

use std::net::Shutdown;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, rt, web};
use actix_ws::{AggregatedMessage, AggregatedMessageStream, CloseCode, ProtocolError, Session};
use governor::{Quota, RateLimiter};
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::{interval, sleep, timeout};
use townsfolk_game::protocol::{Code, Event, Message, Refusal, Request, Role};
use townsfolk_game::{ClientId, Remote};

use crate::Shared;
use crate::access::{Denial, Query, secret};

const HEARTBEAT: Duration = Duration::from_secs(2);
/// A client that has sent nothing for this long, not even the pong that its library sends, is gone.
const SILENCE: Duration = Duration::from_secs(20);
/// How long a socket that is closing has for its last messages.
const FAREWELL: Duration = Duration::from_secs(1);

/// What one connection of a role may use.
#[derive(Clone, Copy)]
struct Limits {
    sockets: usize,
    message_bytes: usize,
    /// Twice as many may come in a burst.
    messages_a_second: u32,
    /// How many of its commands may wait for the game, so that a flood is never ahead of another's command by more.
    in_flight: usize,
    /// The bytes that may wait for it to read them.
    outbox_bytes: usize,
}

const OWNER: Limits = Limits {
    sockets: 256,
    message_bytes: 8 << 20,
    messages_a_second: 5000,
    in_flight: 64,
    outbox_bytes: 8 << 20,
};
const PLAYER: Limits = Limits {
    sockets: 1024,
    message_bytes: 4 << 10,
    messages_a_second: 50,
    in_flight: 4,
    outbox_bytes: 1 << 20,
};

/// The messages that wait for a client.
#[derive(Clone)]
struct Outbox {
    texts: mpsc::UnboundedSender<String>,
    bytes: Arc<AtomicUsize>,
    most: usize,
}

impl Outbox {
    /// Tells whether there was room.
    fn push(&self, message: &Message) -> bool {
        let text = message.to_json();
        if self.bytes.fetch_add(text.len(), Ordering::Relaxed) + text.len() > self.most {
            metrics::counter!("townsfolk_clients_cut_off_total").increment(1);
            return false;
        }
        self.texts.send(text).is_ok()
    }
}

/// Counts a socket for as long as it is open.
struct Seat(web::Data<Shared>, Role);

impl Seat {
    fn take(shared: web::Data<Shared>, role: Role, most: usize) -> Option<Self> {
        let taken = shared.sockets[role as usize].fetch_add(1, Ordering::Relaxed);
        metrics::gauge!("townsfolk_clients").increment(1);
        Some(Self(shared, role)).filter(|_| taken < most)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.sockets[self.1 as usize].fetch_sub(1, Ordering::Relaxed);
        metrics::gauge!("townsfolk_clients").decrement(1);
    }
}

pub(crate) fn open(
    request: &HttpRequest,
    body: web::Payload,
    shared: web::Data<Shared>,
) -> Result<HttpResponse, Denial> {
    shared.access.check_origin(request)?;
    let query = Query::of(request)?;
    let role = shared.access.role(request, &query)?;
    let limits = if role == Role::Owner { OWNER } else { PLAYER };
    let seat = Seat::take(shared, role, limits.sockets)
        .ok_or((StatusCode::SERVICE_UNAVAILABLE, "the server has all the clients that it takes"))?;
    let fresh =
        secret().map_err(|_| (StatusCode::INTERNAL_SERVER_ERROR, "the system gave no random bytes"))?;
    let (response, session, frames) = actix_ws::handle(request, body)
        .map_err(|_| (StatusCode::BAD_REQUEST, "this address takes a WebSocket"))?;
    let messages = frames
        .max_frame_size(limits.message_bytes)
        .aggregate_continuations()
        .max_continuation_size(limits.message_bytes);
    let socket = request.conn_data::<socket2::Socket>().and_then(|socket| socket.try_clone().ok());
    rt::spawn(async move {
        attend(&seat.0.remote, (role, query.session, fresh), limits, session, messages).await;
        sleep(FAREWELL).await;
        socket.into_iter().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    });
    Ok(response)
}

async fn attend(
    remote: &Remote,
    (role, resume, fresh): (Role, Option<String>, String),
    limits: Limits,
    session: Session,
    messages: AggregatedMessageStream,
) {
    let ((texts, mut waiting), (is_held, dropped), (joined, client)) =
        (mpsc::unbounded_channel(), oneshot::channel::<()>(), oneshot::channel());
    let outbox = Outbox { texts, bytes: Arc::default(), most: limits.outbox_bytes };
    let own = outbox.clone();
    let sink = Box::new(move |message: Message| {
        let _is_held = &is_held;
        own.push(&message)
    });
    drop(remote.send(move |game| _ = joined.send(game.connect(role, resume.as_deref(), fresh, sink))));
    let Ok(client) = client.await else { return };

    let (bytes, mut writer) = (outbox.bytes.clone(), session.clone());
    let mut writing = std::pin::pin!(async move {
        while let Some(text) = waiting.recv().await {
            bytes.fetch_sub(text.len(), Ordering::Relaxed);
            writer.text(text).await.ok()?;
        }
        Some(())
    });
    let (code, is_written) = tokio::select! {
        code = read(remote, client, limits, &outbox, (session.clone(), messages)) => (code, false),
        () = beat(remote, &outbox, session.clone()) => (CloseCode::Policy, false),
        _ = dropped => (CloseCode::Away, false),
        _ = &mut writing => (CloseCode::Away, true),
    };
    drop((outbox, remote.send(move |game| game.disconnect(client))));
    let farewell = async {
        if !is_written {
            writing.await;
        }
        session.close(Some(code.into())).await
    };
    drop(timeout(FAREWELL, farewell).await);
}

async fn beat(remote: &Remote, outbox: &Outbox, mut session: Session) {
    let mut beats = interval(HEARTBEAT);
    beats.tick().await;
    loop {
        beats.tick().await;
        if !outbox.push(&Message { tick: remote.tick(), event: Event::Heartbeat })
            || session.ping(b"").await.is_err()
        {
            return;
        }
    }
}

/// Hands each command to the game, until the client goes, and gives the reason to close with.
async fn read(
    remote: &Remote,
    client: ClientId,
    limits: Limits,
    outbox: &Outbox,
    (mut session, mut messages): (Session, AggregatedMessageStream),
) -> CloseCode {
    let rate = NonZeroU32::new(limits.messages_a_second).unwrap_or(NonZeroU32::MIN);
    let limiter = RateLimiter::direct(Quota::per_second(rate).allow_burst(rate.saturating_add(rate.get())));
    let turns = Arc::new(Semaphore::new(limits.in_flight));
    let refuse = |id, code, why: &str| {
        outbox.push(&Message { tick: remote.tick(), event: Refusal::new(code, why).about(id) })
    };
    loop {
        let Ok(Some(message)) = timeout(SILENCE, messages.recv()).await else { return CloseCode::Away };
        let is_early = limiter.check().is_err();
        let has_room = match message {
            Ok(AggregatedMessage::Text(text)) if is_early => refuse(
                Request::parse(&text).id,
                Code::TooFrequent,
                &format!("send at most {rate} messages a second"),
            ),
            Ok(AggregatedMessage::Text(text)) => {
                // A large message takes the turns of many small ones, which bounds the bytes that wait too.
                let weight = (text.len() * limits.in_flight).div_ceil(limits.message_bytes).max(1);
                let Ok(turn) = turns.clone().acquire_many_owned(weight as u32).await else {
                    return CloseCode::Error;
                };
                let request = Request::parse(&text);
                remote.send(move |game| drop((game.request(client, request), turn))).is_ok()
            }
            Ok(AggregatedMessage::Binary(_)) => {
                refuse(None, Code::Malformed, "send each command as JSON, in a text message")
            }
            Ok(AggregatedMessage::Ping(bytes)) => session.pong(&bytes).await.is_ok(),
            Ok(AggregatedMessage::Pong(_)) => true,
            Ok(AggregatedMessage::Close(_)) => return CloseCode::Normal,
            Err(ProtocolError::Overflow) => {
                // Its `id` is unread, and its further fragments could not be told from a new message.
                refuse(None, Code::TooLarge, &format!("a message may have {} bytes", limits.message_bytes));
                return CloseCode::Size;
            }
            Err(error) => {
                refuse(None, Code::Malformed, &error.to_string());
                return CloseCode::Protocol;
            }
        };
        if !has_room {
            return CloseCode::Policy;
        } else if is_early {
            // This leaves a flood in the sender's own buffers, where it costs nobody else.
            sleep(Duration::from_millis(1)).await;
        }
    }
}
