//! A plan for programs: the rows of `plan.csv`, and `summary.json`.

use serde_json::{Map, Value, json};

use crate::sim::Score;
use crate::study::plan::{Headroom, Need, Outcome, Outlook, Plan, Service, Spread, Supply};

fn add_spread(row: &mut Value, name: &str, spread: Option<Spread>) {
    row[format!("{name}_p50")] = json!(spread.map(|own| own.p50));
    row[format!("{name}_p95")] = json!(spread.map(|own| own.p95));
    row[format!("{name}_p99")] = json!(spread.map(|own| own.p99));
}

pub fn row(service: &Service, outlook: &Outlook) -> Value {
    let (today, bounds) = (&outlook.today, outlook.bounds.as_ref());
    let mut row = json!({
        "service": service.name,
        "growth": outlook.future.growth,
        "event": outlook.future.event,
        "samples": service.samples,
        "meets_objectives": outlook.is_met(),
        "chance": today.chance.share,
        "chance_low": today.chance.low,
        "chance_high": today.chance.high,
    });
    add_needs(&mut row, "", service, Some(today));
    for &score in Score::ALL
        .iter()
        .filter(|&&score| !score.is_opt_in() || service.model.has(score))
    {
        row[score.name()] = json!(today.spread(score).map(|own| own.p50));
    }
    row["min_replicas"] = json!(bounds.map(|own| own.min));
    row["max_replicas"] = json!(bounds.map(|own| own.max));
    row["planned_chance"] = json!(bounds.map(|own| own.fresh.chance.share));
    add_needs(&mut row, "planned_", service, bounds.map(|own| &own.fresh));
    row["event_ready_pods"] = json!(outlook.warm_start.map(|own| own.pods));
    row["event_lead_seconds"] = json!(outlook.warm_start.map(|own| own.lead));
    row
}

fn add_needs(row: &mut Value, prefix: &str, service: &Service, outcome: Option<&Outcome>) {
    let (spread, (cores, gibibytes)) =
        (|score| outcome?.spread(score), service.scenario.pod.size());
    for (name, size) in [
        ("peak_replicas", 1.0),
        ("peak_cores", cores),
        ("peak_memory_gib", gibibytes),
    ] {
        add_spread(
            row,
            &format!("{prefix}{name}"),
            spread(Score::PeakReplicas).map(|own| own.times(size)),
        );
    }
    if service.model.nodes.is_some() {
        add_spread(
            row,
            &format!("{prefix}peak_nodes"),
            spread(Score::PeakNodes),
        );
    }
    let cost = spread(Score::PodHours)
        .zip(service.scenario.pod_hour_price())
        .map(|(hours, price)| hours.p50 * price);
    row[format!("{prefix}cost")] = json!(cost);
}

pub fn summary(plan: &Plan, rows: &[Value]) -> Value {
    let names = || plan.services.iter().map(|service| service.name.clone());
    let headroom = plan.headroom.iter().zip(names()).flat_map(|(hours, name)| {
        hours.iter().map(move |Headroom { hour, replicas, step, ramp }| json!({"service": name, "hour": hour, "replicas": replicas, "step": step, "ramp_per_minute": ramp}))
    });
    let need = |need: &Need| {
        let parts: Map<_, _> = names()
            .zip(need.parts.iter().map(|&part| part.into()))
            .collect();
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
