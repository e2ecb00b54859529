//! Each note has one home in the source, a line in the reference, and a code in JSON.

use std::fs;

use regex_lite::Regex;
use serde_json::json;
use walkdir::WalkDir;

use crate::support::{Fixture, trace};

#[test]
fn the_reference_lists_each_code_and_each_is_built_in_one_place() {
    let built = codes_in_source("Note");
    for pair in built.windows(2) {
        assert_ne!(pair[0], pair[1], "this code is built in two places");
    }
    assert_eq!(built, codes_in_reference("Notes"));
}

#[test]
fn the_reference_lists_each_lint_rule_and_each_is_built_in_one_place() {
    assert_eq!(codes_in_source("Trap"), codes_in_reference("Lint rules"));
}

#[test]
fn json_has_the_codes_beside_the_printed_text() {
    let load = trace("cpu", &[(0, 1.0), (300, 3.0), (600, 3.0)]);
    let fixture = Fixture::with_hpa(json!({}), &load, json!({}));
    let summary = fixture.json("run s.yaml");
    let notes = summary["notes"].as_array().unwrap();
    let with_code = |code: &str| notes.iter().find(|note| note["code"] == code).unwrap();

    let coarse = with_code("coarse-samples");
    assert_eq!(coarse["kind"], "warning");
    assert_eq!(coarse["fix"], "Export at 1m or finer.");
    let sentence = coarse["sentence"].as_str().unwrap();
    assert_eq!(
        summary["warnings"],
        json!([format!("{sentence} Export at 1m or finer.")])
    );

    let release = with_code("default-release");
    assert_eq!(release["kind"], "assumption");
    assert!(release["fix"].is_null());
    let assumptions = summary["assumptions"].as_array().unwrap();
    assert!(assumptions.contains(&release["sentence"]));

    assert_eq!(summary["notes"], json!(fixture.scenario().notes()));
}

/// The first argument of each call of that type's `new` outside tests, sorted.
fn codes_in_source(type_name: &str) -> Vec<String> {
    let call = Regex::new(&format!(r"\b{type_name}::new\(\s*([^,]+),")).unwrap();
    let mut codes = Vec::new();
    for entry in WalkDir::new("src") {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let source = text.split("\nmod tests {").next().unwrap();
        for found in call.captures_iter(source) {
            let code = value_of(&found[1], source);
            codes.push(code.unwrap_or_else(|| panic!("{path:?}: {} is no code", &found[1])));
        }
    }
    codes.sort();
    codes
}

/// A kebab-case literal, or a constant in the same file that holds one.
fn value_of(argument: &str, source: &str) -> Option<String> {
    let literal = match source.split_once(&format!("const {argument}: &str =")) {
        Some((_, rest)) => rest,
        None => argument,
    };
    let kebab_case = Regex::new(r#"^\s*"([a-z0-9]+(-[a-z0-9]+)*)""#).unwrap();
    Some(kebab_case.captures(literal)?[1].to_owned())
}

/// The codes in the first column of the tables under a heading, sorted.
fn codes_in_reference(heading: &str) -> Vec<String> {
    let page = fs::read_to_string("docs/reference/warnings.md").unwrap();
    let (_, rest) = page.split_once(&format!("\n## {heading}\n")).unwrap();
    let section = rest.split("\n## ").next().unwrap();
    let mut codes = Vec::new();
    for row in section.lines().filter(|line| line.starts_with("| `")) {
        let cell = row.split('|').nth(1).unwrap();
        codes.extend(cell.split('`').skip(1).step_by(2).map(String::from));
    }
    codes.sort();
    codes
}
