//! LLM servers: the gauges that their pods report, and the flag that limits their batch.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::autoscaler::Spec;
use super::keda::scaled_object::TriggerSpec;
use super::workload::pod::Container;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LlmServer {
    Vllm,
    Sglang,
    Tgi,
    LlamaCpp,
}

/// The requests that a gauge counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Counted {
    Waiting,
    Running,
    Both,
}

/// How a query makes one number of the pods' series.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aggregation {
    Sum,
    Mean,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LlmMetric {
    pub server: LlmServer,
    pub counted: Counted,
    pub aggregation: Aggregation,
}

/// What does not bear on a query's value: matchers, ranges, groupings, and a zero for no series.
static TRIMMINGS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"\{("[^"]*"|[^}"])*\}|\[[^\]]*\]|\b(by|without|on)\s*\([^)]*\)|\bor\b|\bvector\(0\)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

impl LlmServer {
    const ALL: [Self; 4] = [Self::Vllm, Self::Sglang, Self::Tgi, Self::LlamaCpp];

    /// The server whose gauges an autoscaler reads.
    pub fn of(spec: &Spec) -> Option<Self> {
        let metric = match spec {
            Spec::Hpa(hpa) => hpa
                .sources()
                .find_map(|source| LlmMetric::named(source.name)),
            Spec::ScaledObject(object) => object.triggers.iter().find_map(LlmMetric::of_trigger),
            Spec::Knative(_) => None,
        };
        metric.map(|metric| metric.server)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vllm => "vLLM",
            Self::Sglang => "SGLang",
            Self::Tgi => "TGI",
            Self::LlamaCpp => "llama.cpp",
        }
    }

    /// The gauges of its waiting and its running requests, without any prefix that ends in a colon.
    pub fn gauges(self) -> [&'static str; 2] {
        match self {
            Self::Vllm => ["num_requests_waiting", "num_requests_running"],
            Self::Sglang => ["num_queue_reqs", "num_running_reqs"],
            Self::Tgi => ["tgi_queue_size", "tgi_batch_current_size"],
            Self::LlamaCpp => ["requests_deferred", "requests_processing"],
        }
    }

    /// The most requests that it runs at once, if the container's command line says.
    pub fn slots(self, container: &Container) -> Option<u32> {
        let flags: &[&str] = match self {
            Self::Vllm => &["--max-num-seqs", "--max_num_seqs"],
            Self::Sglang => &["--max-running-requests"],
            Self::Tgi => &["--max-batch-size"],
            Self::LlamaCpp => &["--parallel", "-np"],
        };
        let lists = [&container.command, &container.args];
        let words: Vec<&str> = lists
            .into_iter()
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(Value::as_str)
            .flat_map(|item| item.split(|letter: char| letter.is_whitespace() || letter == '='))
            .collect();
        let flag = words.iter().rposition(|word| flags.contains(word))?;
        words.get(flag + 1)?.parse().ok().filter(|&slots| slots > 0)
    }
}

impl LlmMetric {
    /// Adapters drop the prefix, add their own, and change the punctuation.
    pub fn named(name: &str) -> Option<Self> {
        let plain = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let plain = plain.to_lowercase();
        let plain = plain.strip_suffix("_gauge").unwrap_or(&plain);
        LlmServer::ALL.into_iter().find_map(|server| {
            let mut gauges = server
                .gauges()
                .into_iter()
                .zip([Counted::Waiting, Counted::Running]);
            let (_, counted) = gauges.find(|(gauge, _)| plain.ends_with(gauge))?;
            Some(Self {
                server,
                counted,
                aggregation: Aggregation::Sum,
            })
        })
    }

    pub fn of_trigger(trigger: &TriggerSpec) -> Option<Self> {
        let query = trigger.setting("query")?;
        (trigger.r#type == "prometheus").then(|| Self::of_query(query))?
    }

    /// A sum, mean or maximum over the pods of one gauge, or of the two added up. Any other
    /// arithmetic has another value, and so is not recognised.
    fn of_query(query: &str) -> Option<Self> {
        let bare = TRIMMINGS.replace_all(query, " ").replace('+', " + ");
        let words = bare.split(|letter: char| letter.is_whitespace() || "()".contains(letter));
        let mut aggregation = None;
        let mut gauges = Vec::new();
        let mut terms = 1;
        for word in words.filter(|word| !word.is_empty()) {
            match word {
                "sum" => aggregation = aggregation.or(Some(Aggregation::Sum)),
                "avg" => aggregation = aggregation.or(Some(Aggregation::Mean)),
                "max" => aggregation = aggregation.or(Some(Aggregation::Max)),
                "avg_over_time" | "max_over_time" | "last_over_time" => {}
                "+" => terms += 1,
                _ if word.contains(['*', '/', '-']) => return None,
                _ => gauges.push(Self::named(word)?),
            }
        }
        let counted = match (&gauges[..], terms) {
            ([only], 1) => only.counted,
            ([first, second], 2) if first.counted != second.counted => Counted::Both,
            _ => return None,
        };
        Some(Self {
            server: gauges[0].server,
            counted,
            aggregation: aggregation?,
        })
    }
}
