//! Reads the list of `--hosts`.

use std::net::Ipv6Addr;
use std::path::Path;

use townsfolk_scenario::Problem;

/// The port of the first process on a host that has none written. Any others there count up from it.
const PORT: u16 = 7460;

/// The first name in one of Slurm's lists, such as `node[03-08,11],gpu1`. Task 0 of a step runs there.
fn first_node(list: &str) -> String {
    let mut pieces = list.split('[');
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for (numbers, rest) in pieces.filter_map(|piece| piece.split_once(']')) {
        name.extend([numbers.split([',', '-']).next().unwrap_or_default(), rest]);
    }
    name.split(',').next().unwrap_or_default().to_owned()
}

pub(super) fn read(list: &str) -> Result<Vec<(String, u16)>, Problem> {
    let text = match list.strip_prefix("slurm").filter(|port| port.is_empty() || port.starts_with(':')) {
        Some(port) => {
            let outside = |_| {
                Problem::new("Slurm has not started this process")
                    .help("start it with `srun`, or list the hosts")
            };
            first_node(&std::env::var("SLURM_STEP_NODELIST").map_err(outside)?) + port
        }
        None if Path::new(list).is_file() || list.contains(['/', '\\']) => std::fs::read_to_string(list)
            .map_err(|error| {
                Problem::new(format_args!("cannot read {list}: {error}")).help("check the path")
            })?,
        None => list.to_owned(),
    };
    let lines = text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split('#').next());
    let mut hosts: Vec<(String, u16)> = Vec::new();
    for entry in lines.flat_map(|line| line.split([',', ';', ' ', '\t'])).filter(|entry| !entry.is_empty()) {
        let bad = || {
            Problem::new(format_args!("`{}` is no host", entry.escape_debug()))
                .help("write HOST or HOST:PORT for each process, as in node1:7460")
        };
        let is_bare = entry.parse::<Ipv6Addr>().is_ok() || entry.ends_with(']');
        let (host, port) = entry
            .rsplit_once(':')
            .filter(|_| !is_bare)
            .map_or((entry, None), |(host, port)| (host, Some(port)));
        let host = host.trim_matches(['[', ']']).to_lowercase();
        let usual = PORT.saturating_add(hosts.iter().filter(|known| known.0 == host).count() as u16);
        let port =
            port.map_or(Some(usual), |port| port.parse().ok().filter(|&port| port > 0)).ok_or_else(bad)?;
        if host.is_empty() || !host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:".contains(c)) {
            return Err(bad());
        } else if hosts.contains(&(host.clone(), port)) {
            return Err(Problem::new(format_args!("`{entry}` is listed twice"))
                .help("give each process a port of its own"));
        }
        hosts.push((host, port));
    }
    Some(hosts)
        .filter(|hosts| !hosts.is_empty())
        .ok_or_else(|| Problem::new("this lists no host").help("name that of process 0"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_node_is_found_in_each_form_of_slurm() {
        for (list, first) in [
            ("n1", "n1"),
            ("a,b[1-2]", "a"),
            ("node[03-08,11],gpu[1-2]", "node03"),
            ("r[2,4]n[10-12]x,z", "r2n10x"),
        ] {
            assert_eq!(first_node(list), first);
        }
    }

    #[test]
    fn a_host_that_recurs_takes_the_next_port() {
        let hosts = read("A, a b:9 [::1]:8\r\n::1 # the last").unwrap();
        let hosts: Vec<_> = hosts.iter().map(|(host, port)| (host.as_str(), *port)).collect();
        assert_eq!(hosts, [("a", 7460), ("a", 7461), ("b", 9), ("::1", 8), ("::1", 7461)]);
        assert!(["a:x", "a:1,a:1", "a slots=2", ""].iter().all(|list| read(list).is_err()));
    }
}
