//! Measures an LLM server's service time and workers, for the scenario's `serving`.

use super::Request;
use super::client::server::Server;
use super::findings::Findings;
use super::query::llm::LlmQueries;
use crate::base::error::Result;
use crate::base::path::KeyPath;
use crate::base::statistics::percentile;
use crate::base::words::count;
use crate::note::Note;
use crate::trace::points::Points;

/// With fewer samples of a full pod, a request may have waited by chance.
const FEWEST_WHEN_FULL: usize = 10;

pub struct Llm<'a, 'b> {
    pub server: &'a mut Server<'b>,
    pub request: &'a Request<'b>,
    pub queries: &'a LlmQueries,
    /// What the container's command line allows.
    pub slots: Option<u32>,
}

impl Llm<'_, '_> {
    /// Returns false if no request was timed.
    pub fn measure(mut self, findings: &mut Findings) -> Result<bool> {
        let queries = self.queries;
        let work: f64 = self.values(&queries.work)?.iter().sum();
        let finished: f64 = self.values(&queries.finished)?.iter().sum();
        if work <= 0.0 || finished <= 0.0 {
            return Ok(false);
        }
        let seconds = (work / finished * 1e4).round().max(1.0) / 1e4;
        let (workers, basis) = self.workers()?;
        let key = |name| KeyPath::of("serving").key(name);
        findings
            .settings
            .push((key("serviceSeconds"), seconds.into()));
        findings.settings.push((key("workers"), workers.into()));
        let sentence = format!(
            "A request takes {seconds} s once it has started (serving.serviceSeconds), and a pod \
             runs {} at once, {basis} (serving.workers).",
            count(workers, "request")
        );
        self.server
            .notes
            .assume(Note::new("measured-serving", sentence));
        Ok(true)
    }

    /// The memory for a batch often runs out before the slots do, so what was seen comes first.
    fn workers(&mut self) -> Result<(u32, &'static str)> {
        let queries = self.queries;
        let whole = |running: f64| (running.round() as u32).max(1);
        let mut when_full = self.values(&queries.running_when_full)?;
        if when_full.len() >= FEWEST_WHEN_FULL
            && let Some(running) = percentile(&mut when_full, 0.5)
        {
            return Ok((whole(running), "as it did while others waited"));
        }
        if let Some(slots) = self.slots {
            return Ok((slots, "as its command line says"));
        }
        let most = self
            .values(&queries.most_running)?
            .into_iter()
            .fold(0.0, f64::max);
        Ok((
            whole(most),
            "the most that was seen, though it may have room for more",
        ))
    }

    /// The finite values of a query with one series, outside the excluded times.
    fn values(&mut self, query: &str) -> Result<Vec<f64>> {
        let found = self.server.query(query, self.request.range)?;
        let points = found.values().next().map(Points::of).unwrap_or_default();
        let samples = points.samples.into_iter();
        let kept =
            samples.filter(|&(time, value)| value.is_finite() && !self.request.excludes(time));
        Ok(kept.map(|(_, value)| value).collect())
    }
}
