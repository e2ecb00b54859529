//! Long tables, in which text columns say which series each row belongs to.

use std::collections::HashMap;
use std::sync::Arc;

use csv::StringRecord;

use super::layout::Layout;
use super::row::text_at;
use crate::base::error::Result;
use crate::trace::time::Millis;
use crate::trace::{DeclaredUnit, Series, check_series_count};

/// A label column with one of these names holds the names of series.
const NAME_COLUMNS: [&str; 3] = ["series", "metric", "_field"];
/// A value column with one of these names adds nothing to the name of a series.
const ANONYMOUS_COLUMNS: [&str; 3] = ["value", "_value", "metric_value"];
const SEPARATOR: char = '\0';

/// Sorts rows into groups, one for each combination of labels.
#[derive(Default)]
pub struct Labels {
    columns: Vec<usize>,
    /// The number of each group, in order of first appearance, by its labels joined into one key.
    group_of_key: HashMap<String, u32>,
    group_of_row: Vec<u32>,
    /// Reused for every row, to save an allocation.
    key: String,
}

/// The rows that have the same labels.
#[derive(Clone, Default)]
struct Group<'a> {
    labels: Vec<&'a str>,
    rows: Vec<usize>,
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
        for &column in &self.columns {
            self.key.push_str(text_at(row, column));
            self.key.push(SEPARATOR);
        }
        let group = match self.group_of_key.get(&self.key) {
            Some(&group) => group,
            None => {
                let group = self.group_of_key.len() as u32;
                self.group_of_key.insert(self.key.clone(), group);
                group
            }
        };
        self.group_of_row.push(group);
    }

    /// Whether a label holds the names of series.
    pub fn name_series(&self, layout: &Layout<'_>) -> bool {
        self.columns
            .iter()
            .any(|&column| holds_names(column, layout))
    }

    /// The times of each group's rows. Labels that hardly repeat, such as IDs, make no groups.
    pub fn times_by_group(&self, times: &[Millis]) -> Vec<Vec<Millis>> {
        if self.columns.is_empty() || self.group_of_key.len() * 2 > times.len() {
            return vec![times.to_vec()];
        }
        let mut groups = vec![Vec::new(); self.group_of_key.len()];
        for (&time, &group) in times.iter().zip(&self.group_of_row) {
            groups[group as usize].push(time);
        }
        groups
    }

    /// Splits each column of values into one series for each group.
    ///
    /// If no two groups share a time and no label names a series, the labels are only remarks on
    /// the rows, and nothing is split. `are_bare` says that no cell states its own unit, so that
    /// the labels may.
    pub fn split(
        self,
        mut columns: Vec<Series>,
        are_bare: bool,
        layout: &Layout<'_>,
    ) -> Result<Vec<Series>> {
        if self.columns.is_empty() || columns.is_empty() {
            return Ok(columns);
        }
        let times = Arc::clone(&columns[0].times);
        let unit_column = layout
            .column("unit")
            .filter(|_| are_bare && columns.len() == 1);
        let unit_label = self
            .columns
            .iter()
            .position(|&column| Some(column) == unit_column);
        let unit_of = |labels: &[&str]| DeclaredUnit::parse(labels[unit_label?]);
        if !self.name_series(layout) && !self.groups_share_a_time(&times) {
            if unit_label.is_some() {
                let units: Vec<_> = self
                    .groups()
                    .iter()
                    .map(|group| unit_of(&group.labels))
                    .collect();
                if units[0].is_some() && units.iter().all(|unit| *unit == units[0]) {
                    columns[0].unit.clone_from(&units[0]);
                }
            }
            return Ok(columns);
        }
        check_series_count(self.group_of_key.len() * columns.len())?;

        let groups = self.groups();
        let telling = self.telling_labels(&groups, layout);
        let mut series = Vec::new();
        for Group { labels, rows } in &groups {
            let times = Arc::new(rows.iter().map(|&row| times[row]).collect());
            let unit = unit_of(labels);
            let labels: Vec<&str> = telling.iter().map(|&index| labels[index]).collect();
            for column in &columns {
                let name = series_name(&labels, &column.name);
                let in_name = || DeclaredUnit::in_name(&name).filter(|_| are_bare);
                series.push(Series {
                    unit: column.unit.clone().or(unit.clone()).or_else(in_name),
                    name,
                    times: Arc::clone(&times),
                    values: rows.iter().map(|&row| column.values[row]).collect(),
                    measure: column.measure,
                    fault: column.fault.clone(),
                });
            }
        }
        Ok(series)
    }

    fn groups_share_a_time(&self, times: &[Millis]) -> bool {
        let mut rows: Vec<_> = times.iter().zip(&self.group_of_row).collect();
        rows.sort();
        rows.array_windows()
            .any(|[(time, group), (next_time, next_group)]| {
                time == next_time && group != next_group
            })
    }

    fn groups(&self) -> Vec<Group<'_>> {
        let mut groups = vec![Group::default(); self.group_of_key.len()];
        for (key, &group) in &self.group_of_key {
            groups[group as usize].labels = key.split(SEPARATOR).collect();
        }
        for (row, &group) in self.group_of_row.iter().enumerate() {
            groups[group as usize].rows.push(row);
        }
        groups
    }

    /// The positions of the labels that go into a name: those that name a series, and those that
    /// differ between groups.
    fn telling_labels(&self, groups: &[Group<'_>], layout: &Layout<'_>) -> Vec<usize> {
        let differs = |index: usize| {
            groups
                .iter()
                .any(|group| group.labels[index] != groups[0].labels[index])
        };
        (0..self.columns.len())
            .filter(|&index| holds_names(self.columns[index], layout) || differs(index))
            .collect()
    }
}

fn holds_names(column: usize, layout: &Layout<'_>) -> bool {
    NAME_COLUMNS
        .iter()
        .any(|name| layout.column(name) == Some(column))
}

fn series_name(labels: &[&str], column: &str) -> String {
    let mut parts = labels.to_vec();
    if !ANONYMOUS_COLUMNS
        .iter()
        .any(|name| name.eq_ignore_ascii_case(column))
    {
        parts.push(column);
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}
