//! What several services need at the same moment.

use super::fan::Fan;
use super::futures::Future;
use super::today::Draw;
use super::{Service, Spread};
use crate::base::units::Seconds;
use crate::sim::{Curve, Timeline};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    Cores,
    /// In GiB.
    Memory,
    Nodes,
}

#[derive(Debug)]
pub struct Together {
    pub future: Future,
    pub needs: Vec<Need>,
}

#[derive(Debug)]
pub struct Need {
    pub supply: Supply,
    pub coincident: Spread,
    /// Each service's own peak, added up.
    pub separate: Spread,
    /// With every service at its maximum.
    pub at_max: f64,
    pub quota: Option<f64>,
    /// Each service's mean part in the coincident peak, in the services' order.
    pub parts: Vec<f64>,
    pub fan: Fan,
}

/// One sample's peak of one supply.
pub struct Peak {
    coincident: f64,
    separate: f64,
    parts: Vec<f64>,
    row: Vec<f32>,
}

impl Supply {
    pub const ALL: [Self; 3] = [Self::Cores, Self::Memory, Self::Nodes];

    /// What one step of a service's curve stands for.
    fn weight(self, service: &Service) -> f64 {
        match self {
            Supply::Cores => service.scenario.pod.size().0,
            Supply::Memory => service.scenario.pod.size().1,
            Supply::Nodes => service.model.nodes.map_or(0.0, |_| 1.0),
        }
    }

    /// `courses` has one for each service.
    pub fn peak(self, services: &[Service], courses: &[Timeline], end: Seconds) -> Peak {
        let curves = courses.iter().map(|own| {
            if self == Supply::Nodes {
                &own.nodes
            } else {
                &own.replicas
            }
        });
        peak(
            &curves
                .zip(services.iter().map(|service| self.weight(service)))
                .collect::<Vec<_>>(),
            end,
        )
    }

    pub fn applies_to(self, services: &[Service]) -> bool {
        services.iter().any(|service| self.weight(service) > 0.0)
    }
}

impl Need {
    pub fn fits(&self) -> bool {
        self.quota.is_none_or(|quota| self.coincident.p95 <= quota)
    }
}

impl Together {
    pub fn new(
        services: &[Service],
        future: &Future,
        supplies: &[Supply],
        quotas: &[(Supply, f64)],
        draws: &[Draw],
    ) -> Self {
        let (end, samples) = (services[0].stretch.demand.end(), draws.len());
        let need = |(index, &supply): (usize, &Supply)| {
            let own = || draws.iter().map(|draw| &draw.peaks[index]);
            let at_max =
                |service: &Service| match service.model.nodes.filter(|_| supply == Supply::Nodes) {
                    Some(pool) => pool.nodes_for(service.model.hpa.max_replicas) as f64,
                    None => service.model.hpa.max_replicas.as_f64() * supply.weight(service),
                };
            Some(Need {
                supply,
                coincident: Spread::of(own().map(|peak| peak.coincident))?,
                separate: Spread::of(own().map(|peak| peak.separate))?,
                at_max: services.iter().map(at_max).sum(),
                quota: quotas
                    .iter()
                    .rfind(|quota| quota.0 == supply)
                    .map(|quota| quota.1),
                parts: (0..services.len())
                    .map(|service| {
                        own().map(|peak| peak.parts[service]).sum::<f64>() / samples as f64
                    })
                    .collect(),
                fan: Fan::new(&own().map(|peak| peak.row.clone()).collect::<Vec<_>>(), end),
            })
        };
        Self {
            future: future.clone(),
            needs: supplies.iter().enumerate().filter_map(need).collect(),
        }
    }
}

fn peak(curves: &[(&Curve, f64)], end: Seconds) -> Peak {
    let mut changes: Vec<(Seconds, f64)> = Vec::new();
    for (curve, weight) in curves {
        let before = [0].into_iter().chain(curve.0.iter().map(|point| point.1));
        changes.extend(
            curve
                .0
                .iter()
                .zip(before)
                .map(|(&(time, count), before)| (time, (count - before) as f64 * weight)),
        );
    }
    changes.sort_by_key(|change| change.0);
    let mut total = 0.0;
    let add_up = |instant: &[(Seconds, f64)]| {
        total += instant.iter().map(|change| change.1).sum::<f64>();
        (instant[0].0, total)
    };
    let totals: Vec<(Seconds, f64)> = changes.chunk_by(|a, b| a.0 == b.0).map(add_up).collect();
    let time = totals
        .iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(Seconds::ZERO, |peak| peak.0);
    let parts: Vec<f64> = curves
        .iter()
        .map(|(curve, weight)| curve.at(time) as f64 * weight)
        .collect();
    let ends = totals.iter().skip(1).map(|own| own.0).chain([end]);
    let spans = totals
        .iter()
        .zip(ends)
        .map(|(&(from, total), to)| (from, to, total))
        .filter(|span| span.0 < span.1);
    Peak {
        coincident: parts.iter().sum(),
        separate: curves
            .iter()
            .map(|(curve, weight)| curve.peak() as f64 * weight)
            .sum(),
        row: Fan::row(spans, end),
        parts,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peaks_at_different_times_do_not_add_up() {
        let curve = |points: &[(i64, i64)]| {
            points
                .iter()
                .map(|&(time, count)| (Seconds(time), count))
                .collect::<Curve>()
        };
        let (early, late) = (curve(&[(0, 10), (50, 1)]), curve(&[(0, 1), (50, 4)]));
        let found = peak(&[(&early, 0.5), (&late, 2.0)], Seconds(100));
        assert_eq!(
            (found.coincident, found.separate, found.parts),
            (8.5, 13.0, vec![0.5, 8.0])
        );
    }
}
