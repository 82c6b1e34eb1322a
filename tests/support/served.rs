//! The program as a server on a free port of this machine, and clients of it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};

/// A server, which is killed when this is dropped.
pub struct Served {
    pub child: Child,
    /// As in `127.0.0.1:8420`.
    pub address: String,
    /// What it has printed.
    pub links: Value,
}

pub struct Client {
    pub socket: WebSocket<TcpStream>,
    pub hello: Value,
}

impl Served {
    pub fn start(folder: &Path, line: &str, environment: &[(&str, &str)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
        command.args(line.split(' ')).args(["--port", "0", "--json"]).current_dir(folder);
        command
            .env_remove("TOWNSFOLK_TOKEN")
            .env_remove("TOWNSFOLK_PLAYER_TOKEN")
            .envs(environment.iter().copied());
        let (mut child, mut first) =
            (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut first).unwrap();
        let links: Value = serde_json::from_str(&first).unwrap_or_else(|_| panic!("`{line}` did not start"));
        Self { child, address: links["socket"].as_str().unwrap().split('/').nth(2).unwrap().into(), links }
    }

    fn stream(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream
    }

    /// The status and the body. Without a `Host` among the headers, it has the server's own.
    pub fn get(&self, path: &str, headers: &[(&'static str, &str)]) -> (u16, String) {
        let (mut stream, mut answer) = (self.stream(), String::new());
        let own = headers.iter().all(|header| header.0 != "Host").then_some(("Host", &*self.address));
        let lines: String =
            headers.iter().chain(&own).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream
            .write_all(format!("GET {path} HTTP/1.1\r\nConnection: close\r\n{lines}\r\n").as_bytes())
            .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    /// The value of a metric, which is 0 until it has one.
    pub fn metric(&self, name: &str) -> f64 {
        let (text, start) = (self.get("/metrics", &[]).1, format!("townsfolk_{name} "));
        text.lines().find_map(|line| line.strip_prefix(&start)).map_or(0.0, |value| value.parse().unwrap())
    }

    /// A client that has had its `hello`, or the status with which it was refused.
    pub fn connect(&self, query: &str, headers: &[(&'static str, &str)]) -> Result<Client, u16> {
        let mut request = format!("ws://{}/ws?{query}", self.address).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let socket = match tungstenite::client(request, self.stream()) {
            Ok((socket, _)) => socket,
            Err(HandshakeError::Failure(tungstenite::Error::Http(answer))) => {
                return Err(answer.status().as_u16());
            }
            Err(error) => panic!("{error}"),
        };
        let mut client = Client { socket, hello: Value::Null };
        client.hello = client.until(&["hello"]);
        Ok(client)
    }

    pub fn owner(&self) -> Client {
        self.connect("", &[]).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

impl Client {
    pub fn send(&mut self, command: impl ToString) {
        self.socket.send(Message::text(command.to_string())).unwrap();
    }

    /// The next message of one of these types, unless the socket closes first. Others are passed over unparsed.
    pub fn next(&mut self, types: &[&str]) -> Option<Value> {
        loop {
            // A message begins with its `tick` and its `type`.
            if let Message::Text(text) = self.socket.read().ok()?
                && text.split('"').nth(5).is_some_and(|own| types.contains(&own))
            {
                return Some(serde_json::from_str(&text).unwrap());
            }
        }
    }

    #[track_caller]
    pub fn until(&mut self, types: &[&str]) -> Value {
        self.next(types).expect("the socket stays open")
    }

    /// Its `result` or `error`.
    #[track_caller]
    pub fn answer(&mut self, command: impl ToString) -> Value {
        self.send(command);
        self.until(&["result", "error"])
    }

    /// The value of its result.
    #[track_caller]
    pub fn ask(&mut self, command: Value) -> Value {
        let mut answer = self.answer(&command);
        assert_eq!(answer["type"], "result", "{command}: {answer}");
        answer["value"].take()
    }
}
