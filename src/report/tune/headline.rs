//! The first line of `tune`: what to do, why, and what it costs.

use super::cost::CostEffect;
use super::rails;
use crate::report::Tone;
use crate::report::scores::{self, capitalised, spelt_count};
use crate::sim::Scores;
use crate::study::tune::{Tuning, Verdict};

/// `changes` is the number of settings that change.
pub fn headline(tuning: &Tuning, changes: usize) -> (Tone, String) {
    let mut sentences = match tuning.verdict {
        Verdict::Change => change(tuning, changes),
        Verdict::Keep => keep(tuning),
        Verdict::Unreachable => unreachable(tuning),
    };
    let tone = if tuning.verdict == Verdict::Unreachable {
        Tone::Bad
    } else if tuning.doubts.is_empty() {
        Tone::Good
    } else {
        sentences.push("Low confidence.".into());
        Tone::Doubtful
    };
    let name = tuning.before.scenario.autoscaler.object.full_name();
    (tone, format!("{name}: {}", sentences.join(" ")))
}

fn change(tuning: &Tuning, changes: usize) -> Vec<String> {
    let effect = CostEffect::of(tuning);
    let Some(problem) = todays_problem(tuning) else {
        let settings = spelt_count(changes, "setting");
        return vec![format!("{}, by changing {settings}.", effect.describe(""))];
    };
    let subject = capitalised(&spelt_count(changes, "change"));
    let (fix, ending) = if changes == 1 {
        ("fixes", "s")
    } else {
        ("fix", "")
    };
    vec![
        format!("{problem}."),
        format!("{subject} {fix} that, and {}.", effect.describe(ending)),
    ]
}

fn keep(tuning: &Tuning) -> Vec<String> {
    let reason = match todays_problem(tuning) {
        Some(problem) => format!(
            "They meet the objectives, but {problem}, \
             and nothing that was tried fixes that safely."
        ),
        None => "They meet the objectives, and no safe change saves enough to be worth it.".into(),
    };
    vec!["keep today's settings.".into(), reason]
}

fn unreachable(tuning: &Tuning) -> Vec<String> {
    match misses(tuning, &tuning.after.scores) {
        Some(misses) if tuning.needs_larger_request => vec![
            "raise the CPU request before you tune the autoscaler.".into(),
            format!("Today {misses}."),
        ],
        Some(misses) => vec![
            "no settings meet the objectives.".into(),
            format!("At best {misses}."),
        ],
        None => vec!["no settings meet the objectives within the guard rails.".into()],
    }
}

/// The objectives that today's settings miss or, failing that, the guard rails that they break.
fn todays_problem(tuning: &Tuning) -> Option<String> {
    misses(tuning, &tuning.before.scores).or_else(|| {
        let breaches: Vec<String> = tuning.breaches.iter().map(rails::breach).collect();
        (!breaches.is_empty()).then(|| breaches.join(", and "))
    })
}

fn misses(tuning: &Tuning, scores: &Scores) -> Option<String> {
    let stated = &tuning.before.scenario.settings().objectives;
    let mut clauses = Vec::new();
    for check in tuning
        .objectives
        .checks(scores)
        .filter(|check| !check.is_met())
    {
        let limit = if stated.contains_key(&check.score) {
            "your limit"
        } else {
            "the default limit"
        };
        clauses.push(scores::miss(check, limit));
    }
    (!clauses.is_empty()).then(|| clauses.join("; "))
}
