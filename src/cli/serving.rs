//! `serve`, `play` and `replay`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use metrics_exporter_prometheus::PrometheusBuilder;
use serde_json::json;
use townsfolk_analysis::words::printable;
use townsfolk_analysis::write_private_json;
use townsfolk_game::protocol::Command;
use townsfolk_game::{Edits, Game};
use townsfolk_scenario::{Kinds, Problem, Scenario};
use townsfolk_server::{Access, Server, Tokens, secret};

use super::args::{HostName, Setup, speed, threads};
use super::interrupt::Interrupt;
use super::{Failure, answer, launch, print, tell, warn};

/// The fewest characters of a token.
const SHORTEST_TOKEN: usize = 16;
/// The most play that a crash can lose.
const AUTOSAVE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub(super) struct ServeArgs {
    #[command(flatten)]
    setup: Setup,
    /// The port, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 8420)]
    port: u16,
    /// The address to listen on. Any but loopback makes clients show a token: TOWNSFOLK_TOKEN, or one that is made and printed
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// A further name by which the server may be asked for. With one, clients must show a token
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// A site whose pages may connect, as in http://localhost:5173
    #[arg(long, value_name = "URL")]
    allow_origin: Vec<String>,
    /// The server's own folder, for its saves and the log of its inputs [default: served/NAME]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Start from the beginning. Where a server in that folder last stopped is kept as the slot `previous`
    #[arg(long)]
    fresh: bool,
    /// How the agents are run
    #[arg(long, value_enum, default_value = "lockstep")]
    host: HostName,
    /// How many threads [default: as many as the machine has and the population can use]
    #[arg(long, value_name = "N", value_parser = threads())]
    threads: Option<u16>,
    /// Simulated seconds for each real one, or "max"
    #[arg(long, value_name = "X", value_parser = speed, default_value = "1", allow_hyphen_values = true)]
    speed: f64,
    /// Start with the clock stopped
    #[arg(long)]
    paused: bool,
}

/// Worlds that differ by a flag, or come from two files of one name, get folders of their own, or each would go on from the other's save.
fn usual_folder(scenario: &Scenario, setup: &Setup) -> PathBuf {
    let name: String =
        scenario.name().chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    let mut flags: Vec<String> =
        setup.overrides().iter().map(|set| format!("{}={}", set.key(), set.value())).collect();
    flags.extend(
        setup
            .scenario
            .canonicalize()
            .ok()
            .filter(|file| file.is_file())
            .map(|file| file.display().to_string()),
    );
    let hash = xxhash_rust::xxh3::xxh3_64(flags.join("\n").as_bytes()) as u32;
    Path::new("served").join(if flags.is_empty() { name } else { format!("{name}-{hash:08x}") })
}

/// Tokens from the environment, or else those that the folder keeps, so that clients still get in after a restart.
fn tokens(folder: &Path, is_local: bool) -> Result<Option<Tokens>, Failure> {
    let given = |name: &str| match std::env::var(name).ok() {
        Some(token)
            if token.len() < SHORTEST_TOKEN
                || !token.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) =>
        {
            Err(Problem::new("this token will not do")
                .from(name)
                .help(format_args!("use {SHORTEST_TOKEN} or more letters, digits, `-` and `_`")))
        }
        token => Ok(token),
    };
    let (owner, player, path) =
        (given("TOWNSFOLK_TOKEN")?, given("TOWNSFOLK_PLAYER_TOKEN")?, folder.join("tokens.json"));
    if owner.is_some() && owner == player {
        return Err(Problem::new("a player's token would be an owner's")
            .from("TOWNSFOLK_PLAYER_TOKEN")
            .help("use two tokens")
            .into());
    } else if is_local && owner.is_none() && player.is_none() {
        return Ok(None);
    }
    let keep = || -> Result<Tokens, Failure> {
        let made = || secret().map_err(|error| Failure::other(format_args!("cannot make a token: {error}")));
        let tokens = Tokens { owner: made()?, player: made()? };
        write_private_json(&path, &tokens).map(|()| tokens).map_err(Failure::other)
    };
    let kept = std::fs::read(&path)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .map_or_else(keep, Ok)?;
    Ok(Some(Tokens { owner: owner.unwrap_or(kept.owner), player: player.unwrap_or(kept.player) }))
}

fn tell_edits(edits: &Edits) {
    for (how, lists) in [("Added", &edits.added), ("Removed", &edits.removed)] {
        lists.iter().for_each(|(what, names)| {
            tell(format_args!("{how} since: {what} {}", printable(&names.join(", "))))
        });
    }
}

/// `is_played` makes the first address a player's, and time wait for one.
pub(super) fn serve(args: ServeArgs, is_played: bool, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let (threads, live) = (args.threads.map(usize::from), args.host == HostName::Live);
    let mut setup = townsfolk_game::Setup {
        set: args.setup.overrides(),
        kinds: kinds.clone(),
        threads,
        live,
        resumes: !args.fresh,
        attended: is_played,
        autosave: Some(AUTOSAVE),
        ..townsfolk_game::Setup::new(&args.setup.scenario)
    };
    let scenario = setup.load()?;
    warn(&scenario);
    if is_played && (scenario.town().space().is_none() || scenario.town().roster.npcs() == 0) {
        return Err(Problem::new("a player needs a space to walk in, and NPCs to meet")
            .help("`serve` shows this scenario")
            .into());
    }
    let folder =
        setup.folder.insert(args.folder.unwrap_or_else(|| usual_folder(&scenario, &args.setup))).clone();
    drop(scenario);
    let listener = TcpListener::bind((args.listen, args.port)).map_err(|error| {
        Problem::new(format_args!("cannot listen on {}: {error}", SocketAddr::new(args.listen, args.port)))
            .help("name another `--port`, or 0 for any")
    })?;
    launch::start_tracing(None);
    let (metrics, interrupt) = (PrometheusBuilder::new().install_recorder().ok(), Interrupt::watch()?);
    let mut game = Game::open(setup)?;
    if let Some(edits) = game.resumed() {
        tell(format_args!(
            "Going on from tick {}, where it last stopped. `--fresh` starts anew.",
            game.tick()
        ));
        edits.into_iter().for_each(tell_edits);
    }
    for command in
        [Command::Speed { speed: args.speed.min(100_000.0) }, Command::Pause { paused: args.paused }]
    {
        game.call(command).map_err(Failure::other)?;
    }
    // A further name means a proxy or a tunnel, through which everyone comes from loopback.
    let is_local = args.listen.is_loopback() && args.allow_host.is_empty();
    let (tokens, play) = (tokens(&folder, is_local)?, game.play().map(Path::to_owned));
    let access = Access { tokens: tokens.clone(), hosts: args.allow_host, origins: args.allow_origin };
    let server = Server::start(game, listener, access, metrics)
        .map_err(|error| Failure::other(format_args!("cannot serve: {error}")))?;

    let mut address = server.address();
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let link = |path: &str, token: Option<&String>| {
        format!("http://{address}/{path}{}", token.map(|token| format!("#token={token}")).unwrap_or_default())
    };
    let (watch, game) = (
        link("", tokens.as_ref().map(|own| &own.owner)),
        link("play", tokens.as_ref().map(|own| &own.player)),
    );
    let socket = format!("ws://{address}/ws");
    match (json, is_played) {
        (true, _) => print(format_args!(
            "{}\n",
            json!({ "viewer": watch, "play": game, "socket": socket, "tokens": tokens, "folder": folder, "log": play })
        ))?,
        (_, true) => {
            print(format_args!("Play at {game}\nWatch their minds at {watch}\nCtrl-C saves and stops.\n"))?
        }
        _ => print(format_args!(
            "Watch at {watch}\nWalk among them at {game}\nConnect to {socket}\nCtrl-C saves and stops.\n"
        ))?,
    }
    while !interrupt.is_raised() && !server.has_died() {
        std::thread::sleep(Duration::from_millis(50));
    }
    let saved = server.stop(Game::close).ok_or_else(|| Failure::other("the world's thread has died"))??;
    saved.into_iter().for_each(|path| {
        tell(format_args!("Saved to {}. The same command goes on from there.", path.display()))
    });
    play.into_iter()
        .for_each(|play| tell(format_args!("To repeat this play-through: replay {}", play.display())));
    Ok(())
}

pub(super) fn replay(play: &Path, threads: Option<u16>, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let found = townsfolk_game::replay(play, kinds, threads.map(usize::from))?;
    let text = format!(
        "{} ticks and {} inputs lead to the digest {}. The log's own {} agree.\n",
        found.ticks, found.inputs, found.digest, found.checked
    );
    answer(json, &found, text)
}
