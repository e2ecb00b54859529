//! The styles and scripts that every page has inside it.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, json};

/// A JavaScript module: its path under `page/`, and its source. Others import it as `hpasim/PATH`.
pub type Module = (&'static str, &'static str);

pub const SHARED_MODULES: [Module; 8] = [
    ("chart.js", include_str!("../../page/chart.js")),
    ("charts.js", include_str!("../../page/charts.js")),
    ("decision.js", include_str!("../../page/decision.js")),
    ("format.js", include_str!("../../page/format.js")),
    ("gestures.js", include_str!("../../page/gestures.js")),
    ("overlays.js", include_str!("../../page/overlays.js")),
    ("plot.js", include_str!("../../page/plot.js")),
    ("steps.js", include_str!("../../page/steps.js")),
];
pub const UPLOT: &str = include_str!("../../page/uplot.min.js");
pub const STYLES: [&str; 3] = [
    include_str!("../../page/uplot.min.css"),
    include_str!("../../page/report.css"),
    include_str!("../../page/charts.css"),
];

/// What would change a data URL, or end the script element that holds it.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'?').add(b'<');

/// HTML for a page's head, which runs the module `entry` once the page is parsed.
///
/// A page that is opened from a file may not import other files, so an import map holds each module as a data URL.
pub fn head(modules: &[Module], entry: &str) -> String {
    let mut imports = Map::new();
    for (path, source) in SHARED_MODULES.iter().chain(modules) {
        let url = format!(
            "data:text/javascript,{}",
            utf8_percent_encode(source, ESCAPED)
        );
        imports.insert(format!("hpasim/{path}"), url.into());
    }
    let import_map = json!({ "imports": imports });
    let styles = STYLES.concat();
    format!(
        "<style>{styles}</style>\n<script>{UPLOT}</script>\n\
         <script type=\"importmap\">{import_map}</script>\n\
         <script type=\"module\">import \"hpasim/{entry}\";</script>"
    )
}
