//! The query of an address: the changes, the conditions and the zoom.

use std::str::FromStr;

use crate::base::error::{Result, error};
use crate::base::units::Seconds;
use crate::base::words::excerpt;
use crate::report::explore::assignment;
use crate::report::render::html::Window;
use crate::scenario::input::settings::AtPeak;
use crate::scenario::{Override, parse_override};
use crate::study::explore::Trial;

/// For each curve of a chart: two for each pixel, within these limits.
const FEWEST_POINTS: f64 = 1000.0;
const MOST_POINTS: f64 = 8000.0;

#[derive(Debug, Default)]
pub struct Address {
    pub trial: Trial,
    /// These three are in seconds since the run's start.
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub at: Option<f64>,
    /// Of the charts, in pixels.
    pub width: Option<f64>,
}

impl Address {
    /// What is in view of a run that lasts until `end`.
    pub fn window(&self, end: Seconds) -> Result<Window> {
        let from = self.from.unwrap_or(0.0).max(0.0);
        let to = self.to.unwrap_or(f64::INFINITY).min(end.as_f64());
        if from >= to {
            return Err(error!(
                "the zoom shows nothing of the run, which goes from 0 to {end} s"
            ));
        }
        let points = (2.0 * self.width.unwrap_or(0.0)).clamp(FEWEST_POINTS, MOST_POINTS);
        Ok(Window {
            from,
            to,
            points: points as usize,
        })
    }
}

impl FromStr for Address {
    type Err = crate::Error;

    /// Other keys belong to the page.
    fn from_str(query: &str) -> Result<Self> {
        let mut address = Self::default();
        let Trial {
            changes,
            conditions,
        } = &mut address.trial;
        for (key, text) in form_urlencoded::parse(query.as_bytes()) {
            let refuse = |wanted| error!("{key} is `{}`, and must be {wanted}", excerpt(&text, 40));
            let second = || {
                text.parse()
                    .map_err(|_| refuse("a whole number of seconds"))
            };
            let number = || match text.parse::<f64>() {
                Ok(number) if number.is_finite() => Ok(number),
                _ => Err(refuse("a number")),
            };
            match &*key {
                "set" => changes.push(parse_override(&text)?),
                "load" => conditions.load_factor = number()?,
                "deploy" => conditions.disruptions.push((AtPeak::Deploy, second()?)),
                "zoneLoss" => conditions.disruptions.push((AtPeak::ZoneLoss, second()?)),
                "from" => address.from = Some(number()?),
                "to" => address.to = Some(number()?),
                "at" => address.at = Some(number()?),
                "width" => address.width = Some(number()?),
                _ => {}
            }
        }
        Ok(address)
    }
}

/// The address of the page with these changes made.
pub fn url(port: u16, changes: &[Override]) -> String {
    let page = format!("http://127.0.0.1:{port}/");
    if changes.is_empty() {
        return page;
    }
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(changes.iter().map(|change| ("set", assignment(change))))
        .finish();
    format!("{page}?{query}")
}
