//! Long tables, in which text columns say which series each row belongs to.

use std::collections::HashMap;
use std::sync::Arc;

use csv::StringRecord;

use super::layout::{Layout, clean};
use crate::base::error::{Result, error};
use crate::trace::Series;

const MAX_SERIES: usize = 100_000;

#[derive(Default)]
pub struct Labels {
    columns: Vec<usize>,
    /// The labels of a row, joined by NUL, and the number of its group in order of first appearance.
    groups: HashMap<String, u32>,
    group_of_row: Vec<u32>,
    key: String,
}

impl Labels {
    pub fn new(mut columns: Vec<usize>, layout: &Layout<'_>) -> Self {
        // InfluxDB's field is what a value column's name is elsewhere, so it comes last.
        columns.sort_by_key(|&column| layout.names[column] == "_field");
        Self {
            columns,
            ..Self::default()
        }
    }

    #[inline]
    pub fn add_row(&mut self, row: &StringRecord) {
        if self.columns.is_empty() {
            return;
        }
        self.key.clear();
        self.columns.iter().for_each(|&column| {
            self.key
                .extend([clean(row.get(column).unwrap_or_default()), "\0"])
        });
        let next = self.groups.len() as u32;
        let group = self.groups.get(&self.key).copied();
        self.group_of_row
            .push(group.unwrap_or_else(|| *self.groups.entry(self.key.clone()).or_insert(next)));
    }

    /// Splits each column by group. Text that is only a remark, where no two groups share a time, splits nothing.
    pub fn split(self, columns: Vec<Series>, layout: &Layout<'_>) -> Result<Vec<Series>> {
        let Some(times) = columns
            .first()
            .map(|column| Arc::clone(&column.times))
            .filter(|_| !self.columns.is_empty())
        else {
            return Ok(columns);
        };
        let is_unnamed = |name: &str| {
            ["value", "_value", "metric_value"]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        let names_series = |&column: &usize| {
            ["series", "metric", "_field"]
                .iter()
                .any(|own| layout.column(own) == Some(column))
        };
        let mut stamps: Vec<_> = times.iter().zip(&self.group_of_row).collect();
        stamps.sort();
        let overlap = stamps
            .windows(2)
            .any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
        if !overlap && !self.columns.iter().any(names_series) {
            return Ok(columns);
        }
        if self.groups.len() * columns.len() > MAX_SERIES {
            return Err(error!(
                "the table holds {} series, beyond the limit of {MAX_SERIES}",
                self.groups.len() * columns.len()
            ));
        }
        let mut rows = vec![Vec::new(); self.groups.len()];
        self.group_of_row
            .iter()
            .enumerate()
            .for_each(|(row, &group)| rows[group as usize].push(row));
        let mut keys: Vec<(u32, Vec<&str>)> = self
            .groups
            .iter()
            .map(|(key, &group)| (group, key.split('\0').collect()))
            .collect();
        keys.sort();
        let tells_apart = |&label: &usize| {
            names_series(&self.columns[label])
                || keys.iter().any(|key| key.1[label] != keys[0].1[label])
        };
        let shown: Vec<usize> = (0..self.columns.len()).filter(tells_apart).collect();
        let mut series = Vec::new();
        for ((_, labels), rows) in keys.iter().zip(&rows) {
            let times = Arc::new(rows.iter().map(|&row| times[row]).collect());
            series.extend(columns.iter().map(|column| {
                let parts = shown
                    .iter()
                    .map(|&label| labels[label])
                    .chain(Some(&*column.name).filter(|name| !is_unnamed(name)));
                Series {
                    name: parts
                        .filter(|part| !part.is_empty())
                        .collect::<Vec<_>>()
                        .join(" "),
                    times: Arc::clone(&times),
                    values: rows.iter().map(|&row| column.values[row]).collect(),
                    measure: column.measure,
                    fault: column.fault.clone(),
                }
            }));
        }
        Ok(series)
    }
}
