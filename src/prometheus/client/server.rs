//! The client, together with the notes that one fetch gathers.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::note::Notes;
use crate::prometheus::{Client, Range};
use crate::trace::Series;
use crate::trace::json::prometheus::Labels;

pub type Found = BTreeMap<Labels, Series>;

pub struct Server<'a> {
    pub client: &'a Client,
    pub notes: Notes,
}

impl Server<'_> {
    pub fn query(&mut self, query: &str, range: Range) -> Result<Found> {
        self.client.query_range(query, range, &mut self.notes)
    }

    /// For each container, a value for each of the range's times.
    pub fn by_container(
        &mut self,
        query: &str,
        range: Range,
    ) -> Result<BTreeMap<String, Vec<f64>>> {
        let mut by_container = BTreeMap::new();
        for (labels, series) in self.query(query, range)? {
            by_container.insert(
                label(&labels, "container").to_owned(),
                range.values(&series),
            );
        }
        Ok(by_container)
    }
}

/// The value that the exporter gave a label, which Prometheus renames if the target has it too.
pub fn label<'a>(labels: &'a Labels, name: &str) -> &'a str {
    let exported = labels.get(&format!("exported_{name}"));
    exported.or(labels.get(name)).map_or("", String::as_str)
}
