//! Saving, loading and reloading, and the one folder that a world writes in.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use townsfolk_analysis::{RecordError, write_private_json};
use townsfolk_scenario::Problem;

use crate::clients::Parked;
use crate::protocol::{Event, Refusal, Reply};
use crate::stage::Stage;
use crate::{ClientId, Edits, Error, Game};

/// The slot in which a world saves itself, and from which it resumes.
const LAST: &str = "latest";
/// What that slot becomes when a world starts anew.
const PREVIOUS: &str = "previous";
/// Names that no file can have on Windows, with or without a digit after them.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
const SESSIONS: &str = "sessions.json";
/// The most bytes of a save that a result holds.
const LARGEST_RESULT: usize = 4 << 20;

pub(crate) struct Folder {
    path: PathBuf,
    /// Held for as long as the world is open.
    _lock: File,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let lock = fs::create_dir_all(path.join("saves"))
            .and_then(|()| File::create(path.join("lock")))
            .map_err(RecordError::at(path))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                Err(Problem::new(format_args!("another world is using {}", path.display()))
                    .help("close it, or name another folder")
                    .into())
            }
            _ => Ok(Self { path: path.to_owned(), _lock: lock }),
        }
    }

    pub fn plays(&self) -> PathBuf {
        self.path.join("plays")
    }

    /// No name can lead out of the folder, since none has a separator or a dot. Each means the same on any file system.
    fn slot(&self, name: &str) -> Result<PathBuf, Problem> {
        let name = name.to_ascii_lowercase();
        let mark =
            if name.len() <= 4 && DEVICES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit())) {
                "~"
            } else {
                ""
            };
        match (1..=64).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            true => Ok(self.path.join("saves").join(format!("{name}{mark}.save"))),
            false => {
                Err(Problem::new("this cannot be a slot").help("write up to 64 letters, digits, `-` and `_`"))
            }
        }
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Problem> {
        match fs::read(self.slot(name)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read
                .map(Some)
                .map_err(|error| Problem::new(format_args!("cannot read the slot `{name}`: {error}"))),
        }
    }

    pub fn last_save(&self) -> Result<Option<Vec<u8>>, Problem> {
        self.read(LAST)
    }

    /// Keeps the last save from being overwritten by a world that has started anew.
    pub fn set_aside(&self) -> Result<(), Error> {
        let (last, previous) = (self.slot(LAST)?, self.slot(PREVIOUS)?);
        Ok(if last.exists() { fs::rename(last, &previous) } else { Ok(()) }
            .map_err(RecordError::at(&previous))?)
    }

    /// Without these, clients only have to claim their NPCs anew.
    pub fn sessions(&self) -> IndexMap<String, Parked> {
        fs::read(self.path.join(SESSIONS))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }
}

impl Game {
    fn folder(&self) -> Result<&Folder, Problem> {
        self.folder.as_ref().ok_or_else(|| {
            Problem::new("this world has no folder for slots").help("open it with one, or save to bytes")
        })
    }

    /// The world as bytes. They are a checkpoint, and hold its scenario.
    pub fn save(&mut self) -> Result<Vec<u8>, Refusal> {
        Ok(self.stage.simulation.to_bytes()?)
    }

    pub(crate) fn save_to(&mut self, slot: Option<&str>) -> Result<Reply, Refusal> {
        if let Some(slot) = slot {
            if [LAST, PREVIOUS].iter().any(|own| own.eq_ignore_ascii_case(slot)) {
                return Err(Refusal::invalid(format_args!(
                    "the world overwrites the slot `{slot}` itself; name another"
                )));
            }
            let path = self.folder()?.slot(slot)?;
            return Ok(self.stage.simulation.save(&path).map(|()| Reply::Done)?);
        }
        match self.save()? {
            bytes if bytes.len() <= LARGEST_RESULT => Ok(Reply::Text(BASE64_STANDARD.encode(bytes))),
            _ => Err(Refusal::invalid("this save is over the 4 MB that a result holds; name a `slot`")),
        }
    }

    /// Goes on from what [`Game::save`] gave, by the scenario that this game has. If that has been edited since, so that
    /// agents had to be carried over by name, it gives what was added and removed. Whatever was held, owned, lent or
    /// played in the save, and no other client has, is the caller's. If it fails, the world is as it was.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Option<Edits>, Refusal> {
        self.load_for(Some(ClientId::OWN), bytes)
    }

    fn load_for(&mut self, heir: Option<ClientId>, bytes: &[u8]) -> Result<Option<Edits>, Refusal> {
        let edits = self.replace(heir, |stage| stage.start(Some(bytes)))?;
        self.ask_again().map(|()| edits)
    }

    pub(crate) fn load_from(
        &mut self,
        client: ClientId,
        slot: Option<&str>,
        bytes: Option<&str>,
    ) -> Result<Option<Edits>, Refusal> {
        let bytes = match (slot, bytes) {
            (Some(slot), None) => self
                .folder()?
                .read(slot)?
                .ok_or_else(|| Refusal::invalid(format_args!("nothing is saved in the slot `{slot}`")))?,
            (None, Some(bytes)) => BASE64_STANDARD
                .decode(bytes)
                .map_err(|error| Refusal::invalid(format_args!("`bytes` is not Base64: {error}")))?,
            _ => return Err(Refusal::invalid("give one of `slot` and `bytes`")),
        };
        // Whoever loads over a socket may be only looking on, and would leave an engine's bodies standing.
        self.load_for(Some(client).filter(|&client| client == ClientId::OWN), &bytes)
    }

    /// Reads the scenario's files again, and goes on by them. If they are refused, the old rules stay.
    pub fn reload(&mut self) -> Result<Option<Edits>, Refusal> {
        let (content, open) = (self.setup.load()?.store(0), std::mem::take(&mut self.questions));
        let outcome = self.replace(None, |stage| stage.reload(content));
        if !matches!(outcome, Ok(Some(_))) {
            self.questions = open;
        }
        outcome
    }

    pub(crate) fn restart(&mut self) -> Result<(), Refusal> {
        self.replace(None, |stage| stage.start(None)).map(drop)
    }

    fn replace(
        &mut self,
        heir: Option<ClientId>,
        change: impl FnOnce(&mut Stage) -> Result<Option<Edits>, Error>,
    ) -> Result<Option<Edits>, Refusal> {
        let ids: Vec<ClientId> = self.clients.all.keys().copied().collect();
        let claimed = ids.iter().map(|&id| (id, self.named(id))).collect();
        let edits = change(&mut self.stage)?;
        (self.questions, self.watched, self.communities, self.time.has_failed) = Default::default();
        self.figures.begin_again();
        self.reclaim(claimed, heir)?;
        for id in ids {
            let (asked, player) =
                (std::mem::take(&mut self.clients.all[&id].view).asked, self.clients.all[&id].player());
            asked.into_iter().for_each(|asked| self.subscribe_again(id, asked));
            let (now, event, clock) = (
                self.stage.now(),
                Event::World { player: player.map(|player| self.person(player)) },
                self.clock(),
            );
            [event, clock].into_iter().for_each(|event| self.clients.send(id, now, event));
        }
        self.after_change();
        Ok(edits)
    }

    /// Lets real time pass, and saves the world if that is due.
    pub(crate) fn autosave(&mut self, elapsed: Duration) {
        self.unsaved = self.unsaved.map(|unsaved| unsaved.saturating_add(elapsed));
        let is_due = self.unsaved.zip(self.setup.autosave).is_some_and(|(unsaved, every)| unsaved >= every);
        let Some(Ok(path)) =
            self.folder.as_ref().filter(|_| is_due && !self.time.has_failed).map(|folder| folder.slot(LAST))
        else {
            return;
        };
        self.unsaved = None;
        if let Err(error) = self.stage.simulation.save(&path) {
            tracing::error!("{error}");
            self.clients.tell_owners(self.stage.now(), &Refusal::from(error).about(None));
        }
    }

    /// Drops every client, ends the log with the world's digest, and saves the world and the clients' sessions in its
    /// folder, for a game that [resumes](crate::Setup::resumes). Gives the file, unless there is no folder.
    pub fn close(mut self) -> Result<Option<PathBuf>, Error> {
        let ids: Vec<ClientId> = self.clients.all.keys().copied().collect();
        ids.into_iter().for_each(|id| self.disconnect(id));
        let Some(folder) = &self.folder else { return Ok(None) };
        let (save, sessions) = (folder.slot(LAST)?, folder.path.join(SESSIONS));
        self.stage.simulation.save(&save)?;
        write_private_json(&sessions, &self.clients.parked)?;
        self.stage.digest().map(|_| Some(save))
    }
}
