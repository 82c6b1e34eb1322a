//! `serve`, as its clients meet it. Every server here is the test's own, and is reached on loopback.

use serde_json::{Value, json};
use tungstenite::Message;

use crate::served::Served;
use crate::shell::Shell;

fn serve(shell: &Shell, flags: &str) -> Served {
    Served::start(&shell.path(""), format!("serve town --npcs 120 --paused {flags}").trim_end(), &[])
}

fn ping() -> Value {
    json!({ "type": "ping" })
}

#[test]
fn it_listens_on_loopback_and_refuses_foreign_hosts_and_origins() {
    let shell = Shell::new();
    let server = serve(&shell, "--allow-host town.test --allow-origin http://game.test:5173");
    let port = server.address.strip_prefix("127.0.0.1:").unwrap();
    // Behind a proxy, loopback is everyone.
    assert_eq!(server.connect("", &[]).err(), Some(401));
    let bearer = format!("Bearer {}", server.links["tokens"]["owner"].as_str().unwrap());
    let token = ("Authorization", &*bearer);
    for (host, status) in [
        ("localhost", 200),
        ("TOWN.test", 200),
        ("[::1]", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
        ("192.0.2.1", 403),
    ] {
        let host = [("Host", &*format!("{host}:{port}")), token];
        for path in ["/", "/play", "/main.js", "/metrics", "/healthz", "/schema.json"] {
            assert_eq!(server.get(path, &host).0, status, "{host:?} {path}");
        }
        assert_eq!(server.connect("", &host).err(), Some(status).filter(|&status| status != 200));
    }
    for (origin, is_let_in) in [
        (&*format!("http://{}", server.address), true),
        ("http://game.test:5173", true),
        ("http://game.test", false),
        ("https://other.test", false),
        ("http://127.0.0.1:1", false),
        ("null", false),
    ] {
        assert_eq!(
            server.connect("", &[("Origin", origin), token]).err(),
            (!is_let_in).then_some(403),
            "{origin}"
        );
    }
    shell.write("private", "words");
    for path in ["/private", "/../../private", "/served/", "/%2e%2e/private"] {
        assert_eq!(server.get(path, &[]).0, 404, "{path}");
    }
}

#[test]
fn beyond_loopback_it_demands_a_token_and_a_players_cannot_read_minds_or_run_the_world() {
    let shell = Shell::new();
    let server = serve(&shell, "--listen 0.0.0.0");
    let [owner, player] =
        ["owner", "player"].map(|role| server.links["tokens"][role].as_str().unwrap().to_owned());
    for query in [String::new(), "token=".into(), format!("token={}", &owner[1..]), "role=player".into()] {
        assert_eq!(
            (server.connect(&query, &[]).err(), server.get(&format!("/metrics?{query}"), &[]).0),
            (Some(401), 401)
        );
    }
    assert_eq!(server.connect(&format!("token={player}&role=owner"), &[]).err(), Some(403));
    assert_eq!(server.get(&format!("/metrics?token={player}"), &[]).0, 403);
    let mut own = server.connect("", &[("Authorization", &format!("Bearer {owner}"))]).unwrap();
    own.ask(json!({ "type": "hold", "npcs": [1] }));

    let session = own.hello["session"].as_str().unwrap();
    let mut guest = server.connect(&format!("token={player}&session={session}"), &[]).unwrap();
    assert_eq!((&guest.hello["role"], &guest.hello["resumed"]), (&json!("player"), &json!(false)));
    guest.ask(json!({ "type": "join" }));
    for command in [json!({ "type": "mind", "npc": 1 }), json!({ "type": "step" }), json!({ "type": "save" })]
    {
        assert_eq!(guest.answer(&command)["code"], "forbidden");
        own.ask(command);
    }
    let tokens = server.links["tokens"].clone();
    drop(server);
    assert_eq!(serve(&shell, "--listen 0.0.0.0").links["tokens"], tokens, "they outlast a restart");

    let chosen =
        Served::start(&shell.path(""), "serve lumberjack", &[("TOWNSFOLK_TOKEN", "sixteen-letters-long")]);
    assert!(chosen.connect("", &[]).is_err() && chosen.connect("token=sixteen-letters-long", &[]).is_ok());
}

#[test]
fn a_malformed_oversized_or_too_frequent_message_gets_an_error_and_harms_no_other_client() {
    let shell = Shell::new();
    let server = serve(&shell, "");
    let (mut bystander, mut rude) = (server.owner(), server.connect("role=player", &[]).unwrap());
    let before = bystander.ask(json!({ "type": "digest" }));
    for text in [
        "",
        "{",
        "[1]",
        "{}",
        r#"{"type": "pign"}"#,
        r#"{"type": "ping", "id": -1}"#,
        r#"{"type": "walk", "to": [1]}"#,
        &"[".repeat(4000),
    ] {
        assert_eq!(rude.answer(text)["code"], "malformed", "{text}");
    }
    rude.socket.send(Message::binary(vec![1, 2])).unwrap();
    assert_eq!(rude.until(&["error"])["code"], "malformed");

    (1..=1000).for_each(|id| rude.send(json!({ "type": "ping", "id": id })));
    bystander.ask(ping());
    let answers: Vec<Value> = (0..1000).map(|_| rude.until(&["result", "error"])).collect();
    let mut ids: Vec<u64> = answers.iter().map(|answer| answer["id"].as_u64().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(1..=1000), "each has one answer");
    assert!(answers.iter().any(|answer| answer["code"] == "too_frequent") && answers[0]["type"] == "result");

    for (mut client, bytes) in [(rude, 5 << 10), (server.owner(), 9 << 20)] {
        drop(client.socket.send(Message::text(" ".repeat(bytes))));
        assert_eq!(client.until(&["error"])["code"], "too_large");
        assert_eq!(client.next(&["result"]), None);
    }
    assert_eq!(bystander.ask(json!({ "type": "digest" })), before);
}

#[test]
fn a_client_that_stops_reading_is_cut_off_and_loses_its_npcs() {
    let shell = Shell::new();
    let server = serve(&shell, "");
    let (mut bystander, mut deaf) = (server.owner(), server.owner());
    deaf.ask(json!({ "type": "hold", "npcs": [1] }));
    assert_eq!(bystander.answer(json!({ "type": "hold", "npcs": [1] }))["code"], "taken");
    bystander.ask(json!({ "type": "step", "ticks": 600 }));
    let (save, mut owed) = (json!({ "type": "save" }), 0);
    while server.metric("clients_cut_off_total") == 0.0 {
        drop(deaf.socket.send(Message::text(save.to_string())));
        owed += bystander.ask(save.clone()).as_str().unwrap().len();
        assert!(owed < 40 << 20, "its outbox and the system's buffers hold less than this");
    }
    bystander.ask(json!({ "type": "hold", "npcs": [1] }));
}

#[test]
fn a_dropped_clients_npcs_think_for_themselves_until_it_comes_back() {
    let shell = Shell::new();
    let server = serve(&shell, "");
    let (mut bystander, mut service) = (server.owner(), server.owner());
    let lend = json!({ "type": "lend", "npcs": Vec::from_iter(0..120), "takes": ["move", "answer"], "deadline": 600 });
    service.ask(lend.clone());
    bystander.ask(json!({ "type": "subscribe", "feeds": ["stats"] }));
    let mut completed = |seconds: u32| {
        bystander.ask(json!({ "type": "step", "ticks": 10 * seconds }));
        bystander.send(json!({ "type": "step", "ticks": 10 }));
        let stats = bystander.until(&["stats"]);
        bystander.until(&["result"]);
        stats["conversations"].as_u64().unwrap()
    };
    let (waiting, session) = (completed(60), service.hello["session"].as_str().unwrap().to_owned());
    drop(service);
    while server.metric("clients") > 1.0 {
        std::thread::yield_now();
    }
    assert!(completed(60) > 3 * waiting + 50, "{waiting}");

    let mut back = server.connect(&format!("session={session}"), &[]).unwrap();
    assert_eq!(back.hello["resumed"], true);
    completed(20);
    assert!(back.until(&["question"])["options"].is_array());
    assert_eq!(bystander.answer(lend)["code"], "taken");
}

#[test]
fn on_either_host_it_keeps_time_by_itself_and_counts_for_prometheus() {
    for host in ["lockstep", "live"] {
        let shell = Shell::new();
        let server = serve(&shell, &format!("--host {host} --speed 50"));
        let mut client = server.owner();
        client.ask(json!({ "type": "subscribe", "everyone": true }));
        client.ask(json!({ "type": "pause", "paused": false }));
        let line = client.until(&["line"]);
        assert_eq!(
            client.ask(json!({ "type": "mind", "npc": line["npc"]["id"] }))["name"],
            line["npc"]["name"]
        );
        assert!(server.metric("tick_seconds") > 0.0 && server.metric("clients") == 1.0);
        assert_eq!(server.metric(r#"commands_total{outcome="refused"}"#), 0.0);
    }
}

#[cfg(unix)]
#[test]
fn on_sigterm_it_saves_and_restarts_from_there_and_its_log_replays() {
    let shell = Shell::new();
    let mut server = serve(&shell, "");
    let mut client = server.owner();
    client.ask(json!({ "type": "pause", "paused": false }));
    client.ask(json!({ "type": "raise", "text": "Wolves!", "witnesses": [3] }));
    client.ask(json!({ "type": "step", "ticks": 300 }));
    client.ask(json!({ "type": "pause" }));
    let before = client.answer(json!({ "type": "digest" }));
    assert!(
        std::process::Command::new("kill").arg(server.child.id().to_string()).status().unwrap().success()
    );
    assert_eq!(client.next(&["result"]), None);
    assert!(server.child.wait().unwrap().success());

    assert_eq!(serve(&shell, "").owner().answer(json!({ "type": "digest" })), before);
    assert_eq!(
        shell.json(&format!("replay {}", server.links["log"].as_str().unwrap()))["digest"],
        before["value"]
    );
    assert_eq!(serve(&shell, "--fresh").owner().answer(ping())["tick"], 0);
    assert_eq!(shell.list(""), ["served"]);
}
