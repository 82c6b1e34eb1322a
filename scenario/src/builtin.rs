//! The scenarios that are part of the program.

/// A built-in scenario.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// What `run` calls it.
    pub name: &'static str,
    /// Its file.
    pub text: &'static str,
}

macro_rules! builtins {
    ($($name:literal),*) => {
        &[$(Builtin { name: $name, text: include_str!(concat!("../builtin/", $name, ".toml")) }),*]
    };
}

/// Every built-in, the default first.
pub const BUILTINS: &[Builtin] = builtins![
    "town",
    "rumor-walk",
    "lumberjack",
    "two-villages",
    "contact-rates",
    "topics",
    "friendships",
    "communities",
    "camp",
    "slander",
    "murder",
    "ninja",
    "stolen-ring",
    "relics",
    "relics-broadcast",
    "sir",
    "maki-thompson",
    "threshold"
];

impl Builtin {
    /// The commented scenario that `new` writes.
    pub const STARTER: &'static str = include_str!("../builtin/starter.toml");

    /// The standard library of rules, which a scenario takes in with `include = "standard"`.
    pub const STANDARD: Self = Self { name: "standard", text: include_str!("../builtin/standard.toml") };

    /// The library of attributes, contests and the law, which includes the standard one.
    pub const COMBAT: Self = Self { name: "combat", text: include_str!("../builtin/combat.toml") };

    pub(crate) fn includable(name: &str) -> Option<Self> {
        BUILTINS
            .iter()
            .chain([&Self::STANDARD, &Self::COMBAT])
            .find(|builtin| builtin.name.eq_ignore_ascii_case(name))
            .copied()
    }

    /// What it shows, which is the first line of its file.
    pub fn about(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The built-in called `name`.
    pub fn named(name: &str) -> Result<Self, crate::Problem> {
        let found = BUILTINS.iter().find(|builtin| builtin.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            crate::Problem::unknown("built-in scenario", name, BUILTINS.iter().map(|b| b.name))
        })
    }
}
