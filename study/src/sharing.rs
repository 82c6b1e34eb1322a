//! One simulation on the processes of a cluster.

use townsfolk_runtime::{Cluster, Plan};
use townsfolk_scenario::{Kinds, Scenario};

use crate::Error;
use crate::readers::Wants;

/// The cluster that a [`Simulation`](crate::Simulation) leads.
#[derive(Clone, Debug)]
pub struct Share {
    /// Its processes.
    pub cluster: Cluster,
    /// How many of them are on this machine, and so share its cores and its memory.
    pub neighbours: usize,
}

impl Share {
    /// What the processes of a [meeting](townsfolk_runtime::Meeting::scenario) compare. Paths may differ from
    /// one machine to the next, so long as the files do not.
    pub fn fingerprint(scenario: &Scenario) -> String {
        let inputs = scenario.inputs();
        let quoted = |path: &str| townsfolk_scenario::toml::Value::from(path).to_string();
        let text = inputs
            .iter()
            .fold(scenario.resolved().to_owned(), |text, (path, hash)| text.replace(&quoted(path), hash));
        townsfolk_scenario::Source::text("", text).hash()
    }

    pub(crate) fn offer(&self, plan: &mut Plan, scenario: &Scenario, wants: Wants) {
        let recipe = postcard::to_stdvec(&wants).expect("truths always serialise");
        plan.share(&self.cluster, [recipe, scenario.store(0)].concat());
    }

    /// Holds this process's share of whatever process 0 runs, until that is over.
    pub fn follow(cluster: Cluster, kinds: &Kinds) -> Result<(), Error> {
        Ok(cluster.follow(|recipe| {
            let (wants, stored): (Wants, _) =
                postcard::take_from_bytes(recipe).map_err(|error| error.to_string())?;
            let plan = Scenario::restore(stored, kinds).and_then(|(scenario, _)| scenario.plan());
            let mut plan =
                plan.map_err(|problem| format!("{}; run the same program on all", problem.brief()))?;
            wants.ask(&mut plan);
            Ok(plan)
        })?)
    }
}
