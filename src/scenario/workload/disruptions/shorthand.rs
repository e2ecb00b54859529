//! One disruption as `--disrupt` takes it.

use serde_json::{Map, Value, json};

use crate::base::document;
use crate::base::error::{Error, Result, error};
use crate::scenario::overrides::{Override, end_of_list, parse_value};
use crate::trace::time::{Spelling, TimeReader};

/// Reads `KIND@TIME[,KEY=VALUE...]`, or the YAML of one item, as the override that adds it.
pub fn parse_disruption(text: &str) -> Result<Override> {
    let item = match text.split_once('@') {
        Some((kind, rest)) if !kind.contains([':', '{']) => short_form(kind, rest)?,
        _ => match document::parse_value(text)? {
            item @ Value::Object(_) => item,
            Value::Array(mut items) if items.len() == 1 && items[0].is_object() => items.remove(0),
            _ => return Err(with_examples(error!("this is not one disruption"))),
        },
    };
    Ok((end_of_list("disruptions"), item))
}

fn with_examples(error: Error) -> Error {
    error.help(
        "write rollout@10:00, 'rollout@weekday 10:00', podLoss@2h,share=0.34, \
         scale@900,replicas=2 or 'rollout: {atSeconds: 600}'",
    )
}

fn short_form(kind: &str, rest: &str) -> Result<Value> {
    let kind = match kind.trim().to_lowercase().replace(['-', '_'], "").as_str() {
        "rollout" => "rollout",
        "podloss" => "podLoss",
        "scale" => "scale",
        _ => {
            let error = error!("`{kind}` is not rollout, podLoss or scale");
            return Err(with_examples(error));
        }
    };
    // The time may have commas of its own, as `Tue,Thu 14:00` has.
    let pieces: Vec<&str> = rest.split(',').collect();
    let first_key = pieces.iter().position(|piece| piece.contains('='));
    let (time, keys) = pieces.split_at(first_key.unwrap_or(pieces.len()));

    let mut fields = Map::new();
    let (time_key, time) = time_field(time.join(",").trim());
    fields.insert(time_key.into(), time);
    for piece in keys {
        let Some((key, value)) = piece.split_once('=') else {
            let error = error!("`{piece}` is not KEY=VALUE");
            return Err(with_examples(error));
        };
        let key = key.trim();
        if fields
            .insert(key.into(), field_value(key, value.trim())?)
            .is_some()
        {
            return Err(error!("`{key}` is given twice"));
        }
    }
    Ok(json!({kind: fields}))
}

/// The key that a scenario file would give this time under, and its value.
fn time_field(text: &str) -> (&'static str, Value) {
    let spelling = TimeReader::UTC.read(text).map(|(_, spelling)| spelling);
    if let (Ok(seconds), Ok(Spelling::Elapsed)) = (text.parse::<u32>(), spelling) {
        ("atSeconds", seconds.into())
    } else if spelling.is_err() && text.starts_with(char::is_alphabetic) {
        ("every", text.trim_start_matches("every ").into())
    } else {
        ("at", text.into())
    }
}

fn field_value(key: &str, text: &str) -> Result<Value> {
    match text.strip_suffix('%').map(str::parse::<f64>) {
        Some(Ok(percent)) if key == "share" => Ok((percent / 100.0).into()),
        _ => parse_value(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_form_and_yaml_give_a_list_item() {
        let at_600 = json!({"rollout": {"atSeconds": 600}});
        for (text, item) in [
            ("rollout@600", at_600.clone()),
            ("rollout: {atSeconds: 600}", at_600.clone()),
            ("- rollout: {atSeconds: 600}", at_600),
            ("rollout@10:00", json!({"rollout": {"at": "10:00"}})),
            (
                "rollout@1767571200",
                json!({"rollout": {"at": "1767571200"}}),
            ),
            (
                "rollout@Tue, 06 Jan 2026 10:00",
                json!({"rollout": {"at": "Tue, 06 Jan 2026 10:00"}}),
            ),
            (
                "rollout@every Tue,Thu 14:00,ready=false",
                json!({"rollout": {"every": "Tue,Thu 14:00", "ready": false}}),
            ),
            (
                "pod-loss@2h, share=34%",
                json!({"podLoss": {"at": "2h", "share": 0.34}}),
            ),
        ] {
            assert_eq!(parse_disruption(text).unwrap().1, item, "{text}");
        }
    }
}
