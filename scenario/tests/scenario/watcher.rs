//! An agent that sees where every body is at every tick.

use townsfolk_runtime::*;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Watcher;

impl Watcher {
    /// Adds one, which counts `watched` and `in_walls`, and records each tick's bodies if that is asked for.
    pub fn add(plan: &mut Plan) {
        plan.add((), 1, |_, _, _| (Self, None));
    }
}

impl Agent for Watcher {
    const KIND: &'static str = "watcher";
    type Letter = ();
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        if let Input::Survey { found, .. } = input {
            let in_walls =
                found.iter().filter(|body| cx.map().is_some_and(|map| !map.is_open(body.at.cell()))).count();
            cx.count_by("in_walls", in_walls as u64);
            cx.count_by("watched", found.len() as u64);
            cx.record(found.to_vec());
        }
        cx.survey(Area::around(Point::default(), 1000.0).through_walls(), u32::MAX);
    }
}
