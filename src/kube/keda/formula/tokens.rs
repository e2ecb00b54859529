//! Splits a formula into names, numbers and symbols.

use crate::base::error::{Result, error};

const MAX_TOKENS: usize = 1000;
const TWO_CHARACTER_SYMBOLS: [&str; 8] = ["**", "??", "==", "!=", "<=", ">=", "&&", "||"];

/// Any character that starts no name or number is a symbol, which the parser may refuse.
pub fn split(text: &str) -> Result<Vec<&str>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        if tokens.len() == MAX_TOKENS {
            return Err(error!(
                "it is longer than the limit of {MAX_TOKENS} names, numbers and symbols"
            ));
        }
        let length = if is_number(rest) {
            number_length(rest)
        } else if is_name(rest) {
            rest.find(|c| !is_in_name(c)).unwrap_or(rest.len())
        } else if TWO_CHARACTER_SYMBOLS
            .iter()
            .any(|symbol| rest.starts_with(symbol))
        {
            2
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

pub fn is_number(token: &str) -> bool {
    let digits = token.strip_prefix('.').unwrap_or(token);
    digits.starts_with(|c: char| c.is_ascii_digit())
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(is_in_name) && !is_number(token)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Letters are taken in, so that `0x10` or `5m` is refused as a whole.
fn number_length(text: &str) -> usize {
    for (index, c) in text.char_indices() {
        let is_exponent_sign = matches!(c, '+' | '-') && text[..index].ends_with(['e', 'E']);
        if !is_in_name(c) && c != '.' && !is_exponent_sign {
            return index;
        }
    }
    text.len()
}
