//! Routes beside plain A*, and what they cost a city. The maps are Nathan Sturtevant's (2012), which
//! are no part of the project: this section needs a folder `shared/data` beside it, or `TOWNSFOLK_DATA`.

use std::cell::Cell as Shared;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use townsfolk::runtime::{Cell, Host, Map, Tick, World};
use townsfolk::scenario::{Kinds, MapFile, Override, Scenario, Source};
use tracing::span::Id;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::{Context, SubscriberExt};

use crate::measure::{Report, Target};

const CITY: &str = include_str!("city.toml");

/// The nanoseconds spent in the span `route`.
static ROUTING: AtomicU64 = AtomicU64::new(0);
thread_local!(static ENTERED: Shared<Option<Instant>> = const { Shared::new(None) });

struct Stopwatch;

impl<S: tracing::Subscriber> Layer<S> for Stopwatch {
    fn on_enter(&self, _: &Id, _: Context<'_, S>) {
        ENTERED.set(Some(Instant::now()));
    }

    fn on_exit(&self, _: &Id, _: Context<'_, S>) {
        ROUTING.fetch_add(
            ENTERED.take().map_or(0, |start| start.elapsed().as_nanos() as u64),
            Ordering::Relaxed,
        );
    }
}

fn a_star(map: &Map, from: Cell, to: Cell) -> f64 {
    const STRAIGHT: u64 = 1_000_000;
    const DIAGONAL: u64 = 1_414_214;
    let steps = |&at: &Cell| {
        let is_open = move |dx: i32, dy: i32| map.is_open(Cell { x: at.x + dx, y: at.y + dy });
        let ways = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter();
        ways.filter(move |&(dx, dy)| is_open(dx, dy) && (dx * dy == 0 || (is_open(dx, 0) && is_open(0, dy))))
            .map(move |(dx, dy)| {
                (Cell { x: at.x + dx, y: at.y + dy }, if dx * dy == 0 { STRAIGHT } else { DIAGONAL })
            })
    };
    let octile = |at: &Cell| {
        let (dx, dy) = (u64::from(at.x.abs_diff(to.x)), u64::from(at.y.abs_diff(to.y)));
        dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
    };
    let found = pathfinding::directed::astar::astar(&from, steps, octile, |&at| at == to);
    found.expect("every row has a route").1 as f64 / STRAIGHT as f64
}

fn single_routes(report: &mut Report, path: &Path) {
    let map = MapFile::read(path, None).expect("the map is sound").walls();
    let rows = std::fs::read_to_string(path.with_added_extension("scen")).expect("it has its rows");
    let numbers = |row: &str| row.split_whitespace().skip(4).flat_map(str::parse).collect::<Vec<f64>>();
    let rows: Vec<[f64; 5]> = rows.lines().flat_map(|row| numbers(row).try_into()).collect();
    let time = |length: &dyn Fn(Cell, Cell) -> f64| {
        let (start, cell) = (Instant::now(), |x: f64, y: f64| Cell { x: x as i32, y: y as i32 });
        map.forget_routes();
        rows.iter().for_each(|&[x, y, to_x, to_y, best]| {
            assert!((length(cell(x, y), cell(to_x, to_y)) - best).abs() < 0.01)
        });
        start.elapsed().as_secs_f64() * 1e6 / rows.len() as f64
    };
    let pair = (
        time(&|from, to| a_star(&map, from, to)),
        time(&|from, to| map.route(from, to).expect("it has one").length()),
    );
    let name = path.file_stem().unwrap_or_default().display();
    report.row(&format!("{name}, µs per route: plain A* / ours"), [pair], Target::AtLeast(2.0));
}

/// One day on one thread, 100 ticks at a time.
fn city(report: &mut Report, map: &Path) {
    let map = Override::new("space.map", map.to_string_lossy().as_ref());
    let scenario = Scenario::load(Source::text("city", CITY), &[map], &Kinds::default())
        .unwrap_or_else(|problem| panic!("{problem}"));
    let timer =
        tracing_subscriber::registry().with(Stopwatch.with_filter(filter_fn(|span| span.name() == "route")));
    tracing::subscriber::set_global_default(timer).expect("there is no other");
    let mut world = World::new(scenario.plan().expect("it is checked"), Host::Lockstep { threads: 1 })
        .expect("it starts");
    let slice = |end: u32| {
        let start = Instant::now();
        world.run_until(Tick(end)).expect("it runs");
        start.elapsed().as_secs_f64() * 1e3
    };
    let slices: Vec<f64> = (100..=scenario.end().0).step_by(100).map(slice).collect();
    let (routing, whole) = (ROUTING.load(Ordering::Relaxed) as f64 / 1e6, slices.iter().sum());
    report.row(
        "10000 NPCs for a day in Berlin, ms: on routes / in all",
        [(routing, whole)],
        Target::Under(0.25),
    );
    // The day opens at 6.
    let hours = |from: usize, until: usize| {
        slices[(from - 6) * slices.len() / 24..(until - 6) * slices.len() / 24].to_vec()
    };
    let (rush, mut ordinary) = (hours(8, 10).into_iter().fold(0.0, f64::max), hours(12, 16));
    ordinary.sort_by(f64::total_cmp);
    report.row(
        "the same, ms per 100 ticks: the worst of the morning rush / the afternoon's median",
        [(rush, ordinary[ordinary.len() / 2])],
        Target::Under(3.0),
    );
}

pub fn compare(report: &mut Report) {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let folder = std::env::var_os("TOWNSFOLK_DATA").map_or_else(beside, PathBuf::from).join("movingai");
    if !folder.is_dir() {
        return eprintln!("the section `routes` is skipped: there is no {}", folder.display());
    }
    for name in ["den312d", "brc202d", "AR0011SR", "Berlin_0_256"] {
        single_routes(report, &folder.join(name).with_extension("map"));
    }
    city(report, &folder.join("Berlin_0_256.map"));
}
