//! A plan for programs: the rows of `plan.csv`, and `summary.json`.

use serde_json::{Map, Value, json};

use crate::sim::Score;
use crate::study::plan::{Headroom, Need, Outlook, Plan, Service, Spread, Supply};

fn add_spread(row: &mut Value, name: &str, spread: Option<Spread>) {
    row[format!("{name}_p50")] = json!(spread.map(|own| own.p50));
    row[format!("{name}_p95")] = json!(spread.map(|own| own.p95));
    row[format!("{name}_p99")] = json!(spread.map(|own| own.p99));
}

pub fn row(service: &Service, outlook: &Outlook) -> Value {
    let (scenario, peak) = (&service.scenario, outlook.spread(Score::PeakReplicas));
    let median = |score| outlook.spread(score).map(|own| own.p50);
    let mut row = json!({
        "service": service.name,
        "growth": outlook.future.growth,
        "event": outlook.future.event,
        "samples": service.samples,
        "meets_objectives": outlook.is_met(),
        "chance": outlook.chance.share,
        "chance_low": outlook.chance.low,
        "chance_high": outlook.chance.high,
        "cost": median(Score::PodHours).zip(scenario.pod_hour_price()).map(|(hours, price)| hours * price),
        "min_replicas": outlook.bounds.map(|own| own.min),
        "max_replicas": outlook.bounds.map(|own| own.max),
        "chance_with_bounds": outlook.bounds.map(|own| own.fresh_chance.share),
        "event_ready_pods": outlook.warm_start.map(|own| own.pods),
        "event_lead_seconds": outlook.warm_start.map(|own| own.lead),
    });
    add_spread(&mut row, "peak_replicas", peak);
    add_spread(&mut row, "peak_cores", peak.map(|own| own.times(scenario.pod.size().0)));
    add_spread(&mut row, "peak_memory_gib", peak.map(|own| own.times(scenario.pod.size().1)));
    if service.model.nodes.is_some() {
        add_spread(&mut row, "peak_nodes", outlook.spread(Score::PeakNodes));
    }
    Score::ALL
        .iter()
        .filter(|&&score| !score.is_opt_in() || service.model.has(score))
        .for_each(|&score| row[score.name()] = json!(median(score)));
    row
}

pub fn summary(plan: &Plan, rows: &[Value]) -> Value {
    let names = || plan.services.iter().map(|service| service.name.clone());
    let headroom = plan.headroom.iter().zip(names()).flat_map(|(hours, name)| {
        hours.iter().map(move |Headroom { hour, replicas, step, ramp }| json!({"service": name, "hour": hour, "replicas": replicas, "step": step, "ramp_per_minute": ramp}))
    });
    let need = |need: &Need| {
        let parts: Map<_, _> = names().zip(need.parts.iter().map(|&part| part.into())).collect();
        let mut entry = json!({"quota": need.quota, "fits": need.fits(), "sum_at_max_replicas": need.at_max, "contributions": parts});
        add_spread(&mut entry, "coincident_peak", Some(need.coincident));
        add_spread(&mut entry, "sum_of_peaks", Some(need.separate));
        entry
    };
    let fleet = plan.together.iter().map(|together| {
        let mut entry = json!({"growth": together.future.growth, "event": together.future.event});
        for own in &together.needs {
            let key = match own.supply {
                Supply::Cores => "cores",
                Supply::Memory => "memory_gib",
                Supply::Nodes => "nodes",
            };
            entry[key] = need(own);
        }
        entry
    });
    json!({
        "meets_objectives": plan.is_met(),
        "confidence": if plan.doubts.is_empty() { "normal" } else { "low" },
        "doubts": plan.doubts,
        "futures": rows,
        "fleet": fleet.collect::<Value>(),
        "headroom": headroom.collect::<Value>(),
    })
}
